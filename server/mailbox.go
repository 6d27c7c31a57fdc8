package server

import (
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tiebreakdb/tiebreak/internal/net/resp"
)

// A mailbox holds the messages that one subscriber has yet to be sent. A publisher
// only puts a pointer there, so it never waits for a client, and subscribers that
// fall behind share the messages that they hold.
type mailbox struct {
	conn    *conn
	limit   int64        // of backlog; past it the client is disconnected
	backlog atomic.Int64 // the size of the deliveries that are waiting or being sent

	mu      sync.Mutex
	waiting []delivery
}

// A delivery is a message for one subscription.
type delivery struct {
	topic   *topic
	message *message
}

// deliveryMemory is about what a delivery takes beside its message's body.
const deliveryMemory = 64

func (d delivery) size() int64 {
	return int64(deliveryMemory + len(d.topic.name) + len(d.message.body))
}

// writeHead writes what comes before the message's body.
func (d delivery) writeHead(w *resp.Writer) {
	if d.topic.pattern == nil {
		w.Push(3)
		w.BulkString("message")
		return
	}
	w.Push(4)
	w.BulkString("pmessage")
	w.BulkString(d.topic.name)
}

// put is called by publishers, one at a time.
func (box *mailbox) put(d delivery) {
	c := box.conn
	if c.socket.Aborted() {
		return
	}
	if box.backlog.Load() > box.limit {
		c.server.options.Logger.Warn("closed a connection", "client", c.client.remote, "reason", "the subscriber leaves too many messages unread")
		c.socket.Abort()
		return
	}
	d.message.holders.Add(1)
	box.backlog.Add(d.size())
	c.server.readers.queued.Add(deliveryMemory)
	box.mu.Lock()
	box.waiting = append(box.waiting, d)
	first := len(box.waiting) == 1
	box.mu.Unlock()
	if first {
		c.socket.Wake()
	}
}

// take empties the mailbox. The caller must release each delivery.
func (box *mailbox) take() []delivery {
	box.mu.Lock()
	defer box.mu.Unlock()
	taken := box.waiting
	box.waiting = nil
	return taken
}

func (box *mailbox) release(deliveries []delivery) {
	s := box.conn.server
	for _, d := range deliveries {
		box.backlog.Add(-d.size())
		s.readers.queued.Add(-deliveryMemory)
		s.broker.release(d.message)
	}
	clear(deliveries)
}

// deliver sends the messages in the mailbox, behind the replies so far. It copies
// them only if they are few and the client has read all that came before.
func (c *conn) deliver() {
	box := &c.subscriber.mailbox
	deliveries := box.take()
	if len(deliveries) == 0 {
		return
	}
	if box.backlog.Load() > flushSize || c.socket.Unread() > 0 {
		c.flush()
		c.socket.SendStream(&messageStream{box: box, deliveries: deliveries, resp3: c.resp3})
		return
	}
	for _, d := range deliveries {
		d.writeHead(&c.Out)
		c.Out.Buffer = append(c.Out.Buffer, d.message.body...)
	}
	box.release(deliveries)
}

// A messageStream is a socket.Stream of messages, which are written only as fast as
// the client takes them.
type messageStream struct {
	box        *mailbox
	deliveries []delivery // not yet written
	resp3      bool
}

// Send implements socket.Stream.
func (s *messageStream) Send(w io.Writer) error {
	out := resp.Writer{RESP3: s.resp3}
	for len(s.deliveries) > 0 {
		d := s.deliveries[0]
		d.writeHead(&out)
		for piece := range slices.Chunk(d.message.body, flushSize) {
			if len(out.Buffer) >= flushSize {
				if _, err := w.Write(out.Buffer); err != nil {
					return err
				}
				out.Rewind(0)
			}
			out.Buffer = append(out.Buffer, piece...)
		}
		s.box.release(s.deliveries[:1])
		s.deliveries = s.deliveries[1:]
	}
	_, err := w.Write(out.Buffer)
	return err
}

// Release implements socket.Stream.
func (s *messageStream) Release() { s.box.release(s.deliveries) }
