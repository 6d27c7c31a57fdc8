//go:build unix

package server

import (
	"syscall"
	"time"
)

// processorTime returns what the process has used, in the kernel and outside it.
func processorTime() (system, user time.Duration, ok bool) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Stime.Nano()), time.Duration(usage.Utime.Nano()), err == nil
}
