package node

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

const (
	// fullEntry is the size at which a group takes no further batch.
	fullEntry = 1 << 20
	// maxEntry leaves room under the limit of a segment's record.
	maxEntry = 1 << 30
	// slowestRate, in bytes a second, adds to the patience for a large entry.
	slowestRate = 4 << 20
)

// An uncertain write is not refused as read-only, which clients take as leave
// to send it again.
var (
	errTooLarge  = fault.Invalid("a transaction or batch must be under 1 GiB")
	errNotSent   = fault.New(core.ErrUnavailable, "the write was not made: a majority of the group is not storing writes")
	errUncertain = fault.New(core.ErrUncertain, "the write may or may not have happened: no majority of the group confirmed it in time")
)

// A group is the batches that share one entry, and so one fsync on each node.
//
// It is settled once, under the committer's lock: by the machine, which then
// applies the batches, or by a failure. After a failure the batches are their
// callers' again, and an entry that commits after all is decoded like any other.
type group struct {
	entry    []byte
	batches  []*core.Batch
	deadline *time.Timer
	settled  bool
	err      error
	done     chan struct{}
}

// A committer proposes one leader's writes, one entry at a time. The batches that
// arrive meanwhile make up the next, which goes out while that one is applied.
type committer struct {
	patience time.Duration
	wake     chan struct{}

	mu       sync.Mutex
	queue    []*group
	proposed *group // Raft has it; it may be settled
	lastSize int    // of an entry, as a guess at the next
	closed   bool
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func newCommitter(patience time.Duration) *committer {
	return &committer{patience: patience, wake: make(chan struct{}, 1)}
}

func (c *committer) commit(b *core.Batch) error {
	g, err := c.join(b)
	if err != nil {
		return err
	}
	<-g.done
	return g.err
}

// join adds a batch to the last group. Only a copy is made under the lock, and of
// a batch that fills an entry, none.
func (c *committer) join(b *core.Batch) (*group, error) {
	buf := buffers.Get().(*[]byte)
	own := encodeEntry(*buf, b)
	if len(own) > maxEntry {
		return nil, errTooLarge
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errNoLeader
	}
	if len(own) >= fullEntry {
		c.open(own)
	} else {
		if n := len(c.queue); n == 0 || len(c.queue[n-1].entry)+len(own) > fullEntry {
			c.open(append(make([]byte, 0, max(c.lastSize, len(own))), entryVersion))
		}
		last := c.queue[len(c.queue)-1]
		last.entry, *buf = append(last.entry, own[1:]...), own
		buffers.Put(buf)
	}
	g := c.queue[len(c.queue)-1]
	g.batches = append(g.batches, b)
	return g, nil
}

// open queues a new group. It needs c.mu.
func (c *committer) open(entry []byte) {
	g := &group{entry: entry, done: make(chan struct{})}
	g.deadline = time.AfterFunc(c.patience+time.Duration(len(entry)/slowestRate)*time.Second, func() { c.expire(g) })
	c.queue = append(c.queue, g)
	signal(c.wake)
}

// signal wakes the goroutine that reads c, now or when it next does.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// run passes entries to propose until ctx ends. Raft's answers are not needed:
// an entry reaches claim, or else the node has stopped leading.
func (c *committer) run(ctx context.Context, propose func(entry []byte)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.wake:
		}
		runtime.Gosched() // lets the connections that can run join first
		if g := c.next(); g != nil {
			propose(g.entry)
		}
	}
}

func (c *committer) next() *group {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.proposed != nil || len(c.queue) == 0 {
		return nil
	}
	c.proposed = c.queue[0]
	c.queue = slices.Delete(c.queue, 0, 1)
	c.lastSize = min(len(c.proposed.entry)*5/4, fullEntry)
	return c.proposed
}

// claim returns the group of a committed entry, if its callers are still waiting.
// The caller applies its batches and closes done.
func (c *committer) claim(entry []byte) *group {
	c.mu.Lock()
	defer c.mu.Unlock()
	g := c.proposed
	// On the leader, Raft hands back the very bytes that it was given.
	if g == nil || len(entry) == 0 || &entry[0] != &g.entry[0] {
		return nil
	}
	c.proposed = nil
	signal(c.wake)
	if !g.settle() {
		return nil
	}
	return g
}

func (g *group) settle() (first bool) {
	first, g.settled = !g.settled, true
	g.deadline.Stop()
	return first
}

func (g *group) fail(err error) {
	if g.settle() {
		g.batches, g.err = nil, err
		close(g.done)
	}
}

func (c *committer) expire(g *group) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.Index(c.queue, g); i >= 0 {
		c.queue = slices.Delete(c.queue, i, i+1)
		g.fail(errNotSent)
	} else {
		g.fail(errUncertain)
	}
}

// close fails the writes that wait, and all later ones.
func (c *committer) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.proposed != nil {
		c.proposed.fail(errUncertain)
	}
	for _, g := range c.queue {
		g.fail(errNoLeader)
	}
	c.closed, c.queue = true, nil
}
