package socket

import (
	"io"
	"sync"
	"sync/atomic"
)

// chunkSize bounds the pieces of a queue, so that it grows without moving and
// its memory goes back as the client reads.
const chunkSize = 64 << 10

// An outbox queues bytes for a writer that may be slow.
type outbox struct {
	to io.Writer
	// size counts the bytes added and not yet written. A goroutine is writing
	// whenever it is above 0, unless err is set.
	size atomic.Int64

	mu     sync.Mutex
	done   sync.Cond // size is 0, or err is set
	chunks [][]byte
	err    error
}

func (o *outbox) init(to io.Writer) {
	o.to = to
	o.done.L = &o.mu
}

func (o *outbox) add(b []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil || len(b) == 0 {
		return o.err
	}
	if o.size.Add(int64(len(b))) == int64(len(b)) {
		go o.write()
	}
	for len(b) > 0 {
		if len(o.chunks) == 0 || len(o.chunks[len(o.chunks)-1]) == chunkSize {
			o.chunks = append(o.chunks, nil)
		}
		last := &o.chunks[len(o.chunks)-1]
		n := min(len(b), chunkSize-len(*last))
		*last, b = append(*last, b[:n]...), b[n:]
	}
	return nil
}

func (o *outbox) write() {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer o.done.Broadcast()
	for len(o.chunks) > 0 {
		chunk := o.chunks[0]
		o.chunks[0], o.chunks = nil, o.chunks[1:]
		o.mu.Unlock()
		_, err := o.to.Write(chunk)
		o.mu.Lock()
		if err != nil {
			o.err = err
			break
		}
		o.size.Add(-int64(len(chunk)))
	}
	o.chunks = nil
}

func (o *outbox) drain() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.err == nil && o.size.Load() > 0 {
		o.done.Wait()
	}
	return o.err
}
