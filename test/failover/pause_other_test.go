//go:build !unix

package failover

import "testing"

func (program) pausedLeader(t *testing.T) { t.Skip("this system has no signal that pauses a process") }
