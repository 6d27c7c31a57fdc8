//go:build !unix

package main

import "math"

// descriptorLimit returns no limit, as this system sets none on a process's sockets.
func descriptorLimit() int { return math.MaxInt }
