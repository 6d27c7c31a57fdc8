//go:build unix

package main

import (
	"math"
	"syscall"
)

// descriptorLimit returns how many files and sockets the process may have open.
func descriptorLimit() int {
	var limit syscall.Rlimit // The runtime has raised it as far as it goes.
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt
	}
	return int(min(limit.Cur, math.MaxInt32))
}
