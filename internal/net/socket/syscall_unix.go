//go:build unix && !portable && (!linux || !(amd64 || arm64) || race)

package socket

import (
	"errors"
	"syscall"
)

// These are the ordinary calls. The race detector needs them on any system, to
// learn that a read follows a write.

func read(fd uintptr, b []byte) (int, syscall.Errno) { return withErrno(syscall.Read(int(fd), b)) }

func write(fd uintptr, b []byte) (int, syscall.Errno) { return withErrno(syscall.Write(int(fd), b)) }

func withErrno(n int, err error) (int, syscall.Errno) {
	errno, _ := errors.AsType[syscall.Errno](err)
	return n, errno
}
