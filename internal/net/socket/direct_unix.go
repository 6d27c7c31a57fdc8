//go:build unix && !portable

package socket

import (
	"io"
	"net"
	"os"
	"syscall"
)

// Direct says whether this build has the direct read loop.
const Direct = true

// A descriptor is the connection's file descriptor, for as long as the direct
// read loop keeps it from being closed.
type descriptor struct {
	fd   uintptr
	held bool
}

// readDirect returns a read loop that works on the file descriptor, or nil if
// the connection is not known to be just that.
//
// net.Conn.Read asks the kernel before it waits, and so costs a client that
// sends one command at a time two reads for each. This loop takes a short read
// to mean that the socket is empty, and waits at once. The poller reports all
// that arrives later, as long as the loop stays within one call of
// RawConn.Read. Only an end of file that came with the data goes unreported,
// and the recheck finds that. See BenchmarkRoundTrip.
func (s *Socket) readDirect() func(Receiver) error {
	var raw syscall.RawConn
	var err error
	switch conn := s.conn.(type) {
	case *net.TCPConn:
		raw, err = conn.SyscallConn()
	case *net.UnixConn:
		raw, err = conn.SyscallConn()
	}
	if raw == nil || err != nil {
		return nil
	}
	return func(r Receiver) error {
		var cause error
		err := raw.Read(func(fd uintptr) (done bool) {
			s.direct = descriptor{fd: fd, held: true}
			cause = s.readAvailable(r)
			s.direct.held = false
			return cause != nil
		})
		if cause != nil {
			return cause
		}
		return err
	}
}

// readAvailable passes r what the kernel holds.
func (s *Socket) readAvailable(r Receiver) error {
	for {
		buffer := r.Buffer()
		n, errno := read(s.direct.fd, buffer)
		switch {
		case errno == syscall.EINTR:
			continue
		case errno == syscall.EAGAIN:
			return r.Received(0)
		case errno != 0:
			return os.NewSyscallError("read", errno)
		case n == 0:
			return io.EOF
		}
		if err := r.Received(n); err != nil {
			return err
		}
		if n < len(buffer) {
			s.recheckSoon()
			return nil
		}
	}
}

// write writes as much of b as the kernel takes without waiting.
func (d descriptor) write(b []byte) (int, error) {
	if !d.held || len(b) == 0 {
		return 0, nil
	}
	switch n, errno := write(d.fd, b); errno {
	case 0:
		return n, nil
	case syscall.EAGAIN, syscall.EINTR:
		return 0, nil
	default:
		return 0, os.NewSyscallError("write", errno)
	}
}
