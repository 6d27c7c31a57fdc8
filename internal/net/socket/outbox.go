package socket

import (
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// chunkSize is the size of the pieces of a queue. In pieces it grows without
// moving, and its memory goes back as the client reads.
const chunkSize = 64 << 10

// A Stream is a reply that is made only as fast as the client takes it.
type Stream interface {
	// Send writes the reply to w, which waits for the client. It is called in
	// another goroutine once all that was queued before is written, unless the
	// connection fails first. An error ends the connection.
	Send(w io.Writer) error
	// Release is called once, whether or not Send was.
	Release()
}

// An item of a queue is a chunk of bytes, or a stream.
type item struct {
	next   *item
	bytes  []byte
	stream Stream
}

// chunks keeps the portable loop, which queues every reply, from making garbage.
var chunks = sync.Pool{New: func() any { return &item{bytes: make([]byte, 0, chunkSize)} }}

// An outbox queues replies for a client that may be slow.
type outbox struct {
	socket *Socket
	start  func() // run, bound once, since a go statement would allocate to bind it

	busy    atomic.Bool  // a goroutine is in run, or err is set
	streams atomic.Int32 // queued or being sent
	unread  atomic.Int64 // bytes queued or being written
	total   *atomic.Int64
	written atomic.Int64

	mu          sync.Mutex
	idle        sync.Cond
	running     bool
	first, last *item
	err         error
}

func (o *outbox) init(s *Socket, total *atomic.Int64) {
	o.socket, o.start, o.total = s, o.run, total
	o.idle.L = &o.mu
}

func (o *outbox) addUnread(n int) {
	o.unread.Add(int64(n))
	o.total.Add(int64(n))
}

func (o *outbox) addBytes(b []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return o.err
	}
	o.addUnread(len(b))
	for len(b) > 0 {
		if o.first == nil || o.last.stream != nil || len(o.last.bytes) == chunkSize {
			o.push(chunks.Get().(*item))
		}
		n := min(len(b), chunkSize-len(o.last.bytes))
		o.last.bytes, b = append(o.last.bytes, b[:n]...), b[n:]
	}
	return nil
}

func (o *outbox) addStream(s Stream) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.streams.Add(1)
	o.push(&item{stream: s})
}

func (o *outbox) push(it *item) {
	if o.first == nil {
		o.first = it
	} else {
		o.last.next = it
	}
	o.last = it
	if !o.running {
		o.running = true
		o.busy.Store(true)
		go o.start()
	}
}

// run empties the queue. After an error it drops the items.
func (o *outbox) run() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.first != nil {
		it, err := o.first, o.err
		o.first = it.next
		o.mu.Unlock()
		if it.stream != nil {
			err = o.sendStream(it.stream, err)
		} else {
			err = o.sendChunk(it, err)
		}
		o.mu.Lock()
		o.err = err
	}
	o.last, o.running = nil, false
	o.busy.Store(o.err != nil)
	o.idle.Broadcast()
}

// sendChunk writes a chunk, unless there has been an error, and frees it.
func (o *outbox) sendChunk(chunk *item, err error) error {
	if err == nil {
		err = o.write(chunk.bytes)
	}
	o.addUnread(-len(chunk.bytes))
	*chunk = item{bytes: chunk.bytes[:0]}
	chunks.Put(chunk)
	return err
}

// sendStream is sendChunk for a stream.
func (o *outbox) sendStream(s Stream, err error) error {
	if err == nil {
		err = s.Send(o)
	}
	s.Release()
	if o.streams.Add(-1) == 0 {
		o.socket.Wake()
	}
	if err != nil {
		o.socket.Abort()
	}
	return err
}

// Write writes a piece of a stream.
func (o *outbox) Write(piece []byte) (int, error) {
	o.addUnread(len(piece))
	defer o.addUnread(-len(piece))
	for chunk := range slices.Chunk(piece, chunkSize) {
		if err := o.write(chunk); err != nil {
			return 0, err
		}
	}
	// A fast client never makes the stream wait, and others must have their turn.
	runtime.Gosched()
	return len(piece), nil
}

func (o *outbox) write(b []byte) error {
	n, err := o.socket.conn.Write(b)
	o.written.Add(int64(n))
	return err
}

func (o *outbox) drain() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.running {
		o.idle.Wait()
	}
	return o.err
}
