package node

import (
	"errors"
	"io"

	"github.com/tiebreakdb/tiebreak/internal/disk/loading"
)

// loadSnapshot loads the directory's snapshot, if it has one.
func (n *Node) loadSnapshot() error {
	snapshots, err := n.dir.List()
	if len(snapshots) == 0 {
		return err
	}
	progress := loading.Snapshot(n.log(), snapshots[0].Size)
	defer progress.Stop()
	_, r, err := n.dir.Open(snapshots[0].ID)
	if err != nil {
		return err
	}
	return errors.Join(n.db.Restore(io.TeeReader(r, progress)), r.Close())
}

// reportReplay logs how far Raft has applied the entries that the log held at the
// start. That waits for a leader, which tells the node that they are committed.
func (n *Node) reportReplay() {
	applied := n.dir.SnapshotIndex()
	last, _ := n.dir.LastIndex() // it cannot fail
	if last <= applied {
		return
	}
	progress := loading.Log(n.log(), last-applied)
	n.running.Go(func() {
		defer progress.Stop()
		for applied < last && sleep(n.ctx, pollInterval) {
			now := max(applied, n.applied.Load())
			progress.Add(now - applied)
			applied = now
		}
	})
}
