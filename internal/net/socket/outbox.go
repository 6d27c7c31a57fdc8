package socket

import (
	"io"
	"sync"
	"sync/atomic"
)

// chunkSize is the size of the pieces of a queue. In pieces it grows without
// moving, and its memory goes back as the client reads.
const chunkSize = 64 << 10

// A chunk is a piece of a queue.
type chunk struct {
	next  *chunk
	bytes []byte
}

// chunks keeps the portable loop, which queues every reply, from making garbage.
var chunks = sync.Pool{New: func() any { return &chunk{bytes: make([]byte, 0, chunkSize)} }}

// An outbox queues bytes for a writer that may be slow.
type outbox struct {
	to        io.Writer
	writeFunc func() // write, bound once, since a go statement would allocate to bind it
	// size counts the bytes added and not yet written. A goroutine is writing
	// whenever it is above 0, unless err is set.
	size atomic.Int64

	mu          sync.Mutex
	done        sync.Cond // size is 0, or err is set
	first, last *chunk
	err         error
}

func (o *outbox) init(to io.Writer) {
	o.to, o.writeFunc = to, o.write
	o.done.L = &o.mu
}

func (o *outbox) add(b []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil || len(b) == 0 {
		return o.err
	}
	if o.size.Add(int64(len(b))) == int64(len(b)) {
		go o.writeFunc()
	}
	for len(b) > 0 {
		if o.first == nil || len(o.last.bytes) == chunkSize {
			o.push(chunks.Get().(*chunk))
		}
		n := min(len(b), chunkSize-len(o.last.bytes))
		o.last.bytes, b = append(o.last.bytes, b[:n]...), b[n:]
	}
	return nil
}

func (o *outbox) push(c *chunk) {
	if o.first == nil {
		o.first = c
	} else {
		o.last.next = c
	}
	o.last = c
}

func (o *outbox) write() {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer o.done.Broadcast()
	for o.first != nil {
		c := o.first
		o.first = c.next
		o.mu.Unlock()
		_, err := o.to.Write(c.bytes)
		o.mu.Lock()
		if err != nil {
			o.err = err
			break
		}
		o.size.Add(-int64(len(c.bytes)))
		*c = chunk{bytes: c.bytes[:0]}
		chunks.Put(c)
	}
	o.first, o.last = nil, nil
}

func (o *outbox) drain() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.err == nil && o.size.Load() > 0 {
		o.done.Wait()
	}
	return o.err
}
