//go:build unix

package failover

import (
	"syscall"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
)

// pausedLeader stops the leader's process until another has taken writes. When it
// wakes, it still takes itself for the leader, and finds reads waiting.
func (p program) pausedLeader(t *testing.T) {
	cl := clustertest.Start(t, string(p))
	var h clustertest.History
	var addresses []func() string
	for _, n := range cl.Nodes {
		addresses = append(addresses, func() string { return n.Clients })
	}
	stop := h.Run(t, addresses...)
	for range 3 {
		h.AwaitWrites(t, 50)
		var leader *clustertest.Node
		var waiting []*clustertest.Session
		clustertest.Eventually(t, func() error {
			leader, waiting = cl.Leader(), nil
			for range 4 * len(clustertest.Keys) {
				s, err := h.ConnectToLeader(t.Context(), leader.Clients)
				if err != nil {
					return err
				}
				waiting = append(waiting, s)
			}
			return nil
		})
		leader.Signal(syscall.SIGSTOP)
		h.AwaitWrites(t, 50)
		var reads []func() error
		for i, s := range waiting {
			reads = append(reads, s.StartRead(clustertest.Keys[i%len(clustertest.Keys)]))
		}
		leader.Signal(syscall.SIGCONT)
		for _, finish := range reads {
			_ = finish() // An error is a right answer, and the history judges any other.
		}
	}
	h.AwaitWrites(t, 50)
	stop()
	if !h.Linearizable(t) {
		t.Error("the history is not linearizable")
	}
}
