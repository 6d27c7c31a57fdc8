// Package clustertest is what the tests of a replicated cluster share, whether its
// nodes are processes or not.
package clustertest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"testing"
	"time"
)

// Eventually waits until check returns nil, and ends the test if it never does.
func Eventually(tb testing.TB, check func() error) {
	tb.Helper()
	const timeout = time.Minute
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Since(start) > timeout {
			tb.Fatalf("after %v: %v", timeout, err)
		}
	}
}

// FreeAddress returns a loopback address for a node, which must be known before
// the node starts and stay free while it is down. The port is below those that
// systems hand out by themselves.
func FreeAddress(tb testing.TB) (address string) {
	tb.Helper()
	Eventually(tb, func() error {
		address = fmt.Sprint("127.0.0.1:", 10_000+rand.N(22_000))
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		return listener.Close()
	})
	return address
}
