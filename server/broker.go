package server

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tiebreakdb/tiebreak/internal/command/glob"
	"github.com/tiebreakdb/tiebreak/internal/net/resp"
)

// A broker knows all subscriptions, and puts each published message into the
// mailboxes of its subscribers. It is a command.Publisher.
type broker struct {
	readers *readers

	mu     sync.Mutex // held for a whole Publish, so that all subscribers see one order
	topics [topicKinds]map[string]*topic
}

// A topicKind says whether a subscription is to a channel or to a pattern.
type topicKind int

const (
	channelTopic topicKind = iota
	patternTopic
	topicKinds
)

// A topic is a channel or a pattern that has subscribers.
type topic struct {
	name      string
	pattern   *glob.Pattern // nil for a channel
	mailboxes map[*mailbox]struct{}
}

// A message is held once, however many mailboxes have it.
type message struct {
	body    []byte // the channel and the text, as two bulk strings
	holders atomic.Int64
}

func (b *broker) init(r *readers) {
	b.readers = r
	for kind := range b.topics {
		b.topics[kind] = map[string]*topic{}
	}
}

func (b *broker) subscribe(box *mailbox, kind topicKind, name string, pattern *glob.Pattern) {
	b.mu.Lock()
	defer b.mu.Unlock()
	t := b.topics[kind][name]
	if t == nil {
		t = &topic{name: name, pattern: pattern, mailboxes: map[*mailbox]struct{}{}}
		b.topics[kind][name] = t
	}
	t.mailboxes[box] = struct{}{}
}

func (b *broker) unsubscribe(box *mailbox, kind topicKind, name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	t := b.topics[kind][name]
	delete(t.mailboxes, box)
	if len(t.mailboxes) == 0 {
		delete(b.topics[kind], name)
	}
}

// Publish implements command.Publisher.
func (b *broker) Publish(channel, text []byte) (receivers int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var matching []*topic
	if t := b.topics[channelTopic][string(channel)]; t != nil {
		matching = append(matching, t)
	}
	for _, t := range b.topics[patternTopic] {
		if t.pattern.Match(channel) {
			matching = append(matching, t)
		}
	}
	if matching == nil {
		return 0
	}
	m := b.newMessage(channel, text)
	defer b.release(m)
	for _, t := range matching {
		for box := range t.mailboxes {
			box.put(delivery{t, m})
		}
		receivers += len(t.mailboxes)
	}
	return receivers
}

// newMessage returns a message that its caller holds. Until its last holder has
// released it, it counts as memory that readers hold.
func (b *broker) newMessage(channel, text []byte) *message {
	const framing = 32
	body := resp.Writer{Buffer: make([]byte, 0, len(channel)+len(text)+framing)}
	body.Bulk(channel)
	body.Bulk(text)
	m := &message{body: body.Buffer}
	m.holders.Store(1)
	b.readers.queued.Add(int64(cap(m.body)))
	return m
}

func (b *broker) release(m *message) {
	if m.holders.Add(-1) == 0 {
		b.readers.queued.Add(-int64(cap(m.body)))
	}
}

// count returns the number of channels, or of patterns, that have subscribers.
func (b *broker) count(kind topicKind) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.topics[kind])
}

// channels returns the channels that have subscribers, in order.
func (b *broker) channels() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Sorted(maps.Keys(b.topics[channelTopic]))
}

// subscribers returns the number of a channel's subscribers.
func (b *broker) subscribers(channel []byte) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if t := b.topics[channelTopic][string(channel)]; t != nil {
		return len(t.mailboxes)
	}
	return 0
}
