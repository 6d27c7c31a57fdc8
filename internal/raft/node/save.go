package node

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
)

func (n *Node) newSaver() *checkpoint.Saver {
	store := checkpoint.Store{Usage: n.measure, Err: n.failure, HasUnsaved: n.hasUnsavedWrites, Save: n.save}
	return checkpoint.NewSaver(n.options.Policy, store, n.dir.Status().LastSave, n.log())
}

// Save implements core.DiskLog, for this node alone.
func (n *Node) Save() error { return n.saver.Save() }

// SaveLast implements core.DiskLog.
func (n *Node) SaveLast() error { return n.saver.SaveLast() }

// SaveInBackground implements core.DiskLog.
func (n *Node) SaveInBackground() error { return n.saver.SaveInBackground() }

// measure leaves out of Unsaved the entries that are not applied yet, since a
// snapshot could not hold them.
func (n *Node) measure() checkpoint.Usage { return n.dir.Usage(n.applied.Load()) }

// save writes one snapshot. The saver decides when.
func (n *Node) save() error {
	r := n.raft.Load()
	if err := n.failure(); err != nil || r == nil {
		return err
	}
	start := time.Now()
	if err := n.dir.Roll(); err != nil {
		return fmt.Errorf("cannot start a snapshot: %w", err)
	}
	// A segment goes only when a snapshot holds all of it.
	for last := r.LastIndex(); n.applied.Load() < last && time.Since(start) < n.options.Timeout; {
		time.Sleep(time.Millisecond)
	}
	err := r.Snapshot().Error()
	if errors.Is(err, raft.ErrNothingNewToSnapshot) {
		return n.dir.Trim()
	}
	if err != nil {
		return fmt.Errorf("cannot write a snapshot: %w", err)
	}
	n.log().Info("wrote a snapshot", "bytes", n.dir.Status().SnapshotBytes, "last_entry", n.dir.SnapshotIndex(), "took", time.Since(start).Round(time.Millisecond))
	return nil
}

// hasUnsavedWrites reports whether the DB holds a write that the newest snapshot
// lacks. The entries of an election do not count: if they did, starting a node and
// stopping it again would push the snapshot before the newest off its disk.
func (n *Node) hasUnsavedWrites() bool {
	var log raft.Log
	for index := n.dir.SnapshotIndex() + 1; index <= n.applied.Load(); index++ {
		if n.dir.GetLog(index, &log) != nil {
			return true
		}
		if log.Type != raft.LogCommand {
			continue
		}
		batches, err := decodeEntry(log.Data)
		if err != nil || slices.ContainsFunc(batches, func(b *core.Batch) bool { return len(b.Steps) > 0 }) {
			return true
		}
	}
	return false
}

// maintainFiles runs at every tick. If the flush fails, the node is about to leave.
func (n *Node) maintainFiles() {
	if n.dir.Flush() == nil {
		n.saver.SaveIfDue()
		_ = n.dir.Expire() // the next tick tries again
	}
}

// Status implements core.DiskLog. Its records are entries of the log.
func (n *Node) Status() core.DiskStatus {
	status := n.dir.Status()
	status.WriteErr = n.failure()
	status.Saving, status.SaveErr = n.saver.Status()
	return status
}
