//go:build linux && (amd64 || arm64) && !race && !portable

package socket

import (
	"syscall"
	"unsafe"
)

// The descriptor never blocks, so the scheduler need not be told of these calls.
// Told, it hands the processor to another thread whenever one takes over 20 µs.
// The socket calls also skip the checks that the kernel makes on any file.

func read(fd uintptr, b []byte) (int, syscall.Errno) { return transfer(syscall.SYS_RECVFROM, fd, b, 0) }

func write(fd uintptr, b []byte) (int, syscall.Errno) {
	return transfer(syscall.SYS_SENDTO, fd, b, syscall.MSG_NOSIGNAL)
}

func transfer(call, fd uintptr, b []byte, flags uintptr) (int, syscall.Errno) {
	n, _, errno := syscall.RawSyscall6(call, fd, uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)), flags, 0, 0)
	return int(n), errno
}
