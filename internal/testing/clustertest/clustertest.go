// Package clustertest is what the tests of a replicated cluster share, whether its
// nodes are processes or not.
package clustertest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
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

// awaitWrites waits until a count of acknowledged writes has grown by n.
func awaitWrites(tb testing.TB, acknowledged *atomic.Int64, n int64) {
	tb.Helper()
	want := acknowledged.Load() + n
	Eventually(tb, func() error {
		if lacking := want - acknowledged.Load(); lacking > 0 {
			return fmt.Errorf("%d of %d writes are still to be acknowledged", lacking, n)
		}
		return nil
	})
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
