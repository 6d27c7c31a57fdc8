// Package socket drives one client's connection from one goroutine, with as few
// system calls as the job allows: one read and one write for a round trip.
//
// Sending never waits for the client. What the kernel does not take at once is
// queued and written by a second goroutine, which lives only as long as the
// queue, so a client may send any amount before it reads. Other goroutines get
// the attention of the first by Wake and Abort.
//
// There are two read loops. The direct one works on the file descriptor, inside
// the poller's callback, and serves plain connections on Unix. The portable one
// serves all others, such as TLS. The build tag "portable" makes it serve every
// connection, so that any test can be run on both.
package socket

import (
	"crypto/tls"
	"errors"
	"net"
	"os"
	"sync/atomic"
	"time"
)

// MinBuffer is the least room that a Receiver must offer.
const MinBuffer = 2 << 10

const (
	handshakeTimeout = 10 * time.Second
	// recheckAfter is how long a read loop may wait on a guess about the
	// connection before it starts over and asks the kernel.
	recheckAfter = 100 * time.Millisecond
)

// A Receiver takes the bytes that a client sends.
type Receiver interface {
	// Buffer returns the room for the next read.
	Buffer() []byte
	// Received reports that the first n bytes of that room are filled. n is 0 if
	// nothing has arrived, as after Wake. An error ends Run.
	Received(n int) error
}

// A Socket is a client's connection. Wake, Abort, Aborted, Unread and Progress
// are for any goroutine, the other methods for the one that calls Run.
type Socket struct {
	conn    net.Conn
	direct  descriptor
	outbox  outbox
	aborted atomic.Bool

	recheck    *time.Timer // calls Wake
	recheckDue bool        // recheck is set, or its Wake is not handled yet
}

// New takes charge of conn. It keeps total, which many sockets may share, up to
// date with Unread.
func New(conn net.Conn, total *atomic.Int64) *Socket {
	s := &Socket{conn: conn}
	s.outbox.init(s, total)
	return s
}

// Run passes what arrives to r until the client has sent all, r returns an
// error, or Abort is called. It returns the cause, which is never nil.
func (s *Socket) Run(r Receiver) error {
	if err := s.handshake(); err != nil {
		return err
	}
	read := s.readDirect()
	if read == nil {
		read = s.readPortable()
	}
	for {
		if err := read(r); !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		// Only Wake and Abort set a deadline. Whatever their callers did before
		// is seen below, and a later call sets the deadline again.
		if err := s.conn.SetReadDeadline(time.Time{}); err != nil {
			return err
		}
		s.recheckDue = false
		if s.aborted.Load() {
			return net.ErrClosed
		}
	}
}

// handshake completes TLS first, since a Wake in the middle of it would break it.
func (s *Socket) handshake() error {
	conn, ok := s.conn.(*tls.Conn)
	if !ok {
		return nil
	}
	timeout := time.AfterFunc(handshakeTimeout, s.Abort)
	defer timeout.Stop()
	return conn.Handshake()
}

// readPortable returns a read loop that needs no more than a net.Conn. While it
// waits for a quiet client it holds only a small buffer of its own.
func (s *Socket) readPortable() func(Receiver) error {
	small := make([]byte, MinBuffer)
	return func(r Receiver) error {
		var n int
		var readErr error
		r.Buffer()
		for {
			if err := r.Received(n); err != nil {
				return err
			}
			if readErr != nil {
				return readErr
			}
			if n >= len(small) {
				s.recheckSoon()
				n, readErr = s.conn.Read(r.Buffer())
			} else {
				n, readErr = s.conn.Read(small)
				copy(r.Buffer(), small[:n])
			}
		}
	}
}

// recheckSoon has the read loop start over within recheckAfter.
func (s *Socket) recheckSoon() {
	switch {
	case s.recheckDue:
	case s.recheck == nil:
		s.recheck = time.AfterFunc(recheckAfter, s.Wake)
	default:
		s.recheck.Reset(recheckAfter)
	}
	s.recheckDue = true
}

// past is a deadline that has expired.
var past = time.Unix(1, 0)

// Wake makes Run call Received soon, whether or not anything arrives.
func (s *Socket) Wake() {
	_ = s.conn.SetReadDeadline(past) // It fails only once Run has nothing to wait for.
}

// Abort ends Run and any wait for the client to read. Queued bytes are dropped.
func (s *Socket) Abort() {
	s.aborted.Store(true)
	_ = s.conn.SetDeadline(past) // As in Wake.
}

// Aborted reports whether Abort was called.
func (s *Socket) Aborted() bool { return s.aborted.Load() }

// Send writes b, or queues a copy of it. It does not wait.
func (s *Socket) Send(b []byte) error {
	if !s.outbox.busy.Load() {
		n, err := s.direct.write(b)
		if err != nil || n == len(b) {
			return err
		}
		b = b[n:]
	}
	return s.outbox.addBytes(b)
}

// SendStream queues a stream. When the last stream has ended, Wake is called.
func (s *Socket) SendStream(stream Stream) { s.outbox.addStream(stream) }

// Streaming reports whether any stream has yet to end.
func (s *Socket) Streaming() bool { return s.outbox.streams.Load() > 0 }

// Unread returns how many bytes are queued. Of a stream, it counts only the
// piece that is being written.
func (s *Socket) Unread() int { return int(s.outbox.unread.Load()) }

// Progress returns a number that changes as the client takes what is queued.
func (s *Socket) Progress() int64 { return s.outbox.written.Load() - unsent(s.conn) }

// Drain waits until nothing is queued.
func (s *Socket) Drain() error { return s.outbox.drain() }

// Close closes the connection once what is queued has been written, or dropped
// by Abort.
func (s *Socket) Close() error {
	if s.recheck != nil {
		s.recheck.Stop()
	}
	return errors.Join(s.Drain(), s.conn.Close())
}
