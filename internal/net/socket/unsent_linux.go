package socket

import (
	"crypto/tls"
	"net"
	"syscall"
	"unsafe"
)

// unsent returns how many bytes the kernel holds for the client, or 0 if it
// cannot tell. The kernel may hold megabytes, and lets a write go on only when a
// third of them have gone, so writes alone would make a slow client seem stalled.
func unsent(conn net.Conn) int64 {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return 0
	}
	var n int32
	if raw, err := tcp.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // It fails once the connection is closed.
			_, _, _ = syscall.Syscall(syscall.SYS_IOCTL, fd, syscall.TIOCOUTQ, uintptr(unsafe.Pointer(&n)))
		})
	}
	return int64(n)
}
