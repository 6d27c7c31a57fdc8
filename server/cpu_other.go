//go:build !unix

package server

import "time"

func processorTime() (system, user time.Duration, ok bool) { return 0, 0, false }
