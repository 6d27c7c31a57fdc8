package node

import (
	"fmt"
	"io"
	"runtime"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// An fsm is the DB as Raft's state machine. Raft calls it from one goroutine.
type fsm struct {
	*Node
	lastSnapshot *snapshot // may be nil, or released
}

var _ raft.ConfigurationStore = (*fsm)(nil)

// Apply implements raft.FSM. The leader applies the callers' own batches, so that
// their reads and replies run in place. A follower decodes the entry.
func (m *fsm) Apply(log *raft.Log) any {
	if m.broken.Load() != nil {
		return nil
	}
	if p := m.claim(log.Data); p != nil {
		defer close(p.done)
		m.db.Apply(p.batches...)
	} else if err := applyEntry(m.db, log); err != nil {
		m.broken.Store(&err) // a node that skipped the entry would differ from the others
		return nil
	}
	m.markApplied(log.Index, m.db.AddToChecksum(log.Data))
	return nil
}

// claim returns the proposal that made an entry, if its callers are waiting here.
func (m *fsm) claim(entry []byte) *proposal {
	if l := m.leadership.Load(); l != nil {
		return l.writes.claim(entry)
	}
	return nil
}

// markApplied notes that the DB holds the log up to an entry.
func (n *Node) markApplied(index uint64, checksum state.Checksum) {
	n.storeLevel()
	n.checksums.add(checkedEntry{index, checksum})
	n.applied.Store(index)
}

// StoreConfiguration implements raft.ConfigurationStore.
func (m *fsm) StoreConfiguration(index uint64, _ raft.Configuration) {
	if m.broken.Load() == nil {
		m.markApplied(index, m.db.Checksum())
	}
}

// Snapshot implements raft.FSM.
func (m *fsm) Snapshot() (raft.FSMSnapshot, error) {
	if err := m.failure(); err != nil {
		return nil, err
	}
	m.lastSnapshot = &snapshot{data: m.db.Snapshot(), saver: m.saver}
	return m.lastSnapshot, nil
}

// Restore implements raft.FSM, for a snapshot from the leader. It frees the old
// data first, because the node may not have the memory for both.
func (m *fsm) Restore(r io.ReadCloser) error {
	index := m.dir.SnapshotIndex()
	if m.lastSnapshot != nil {
		m.lastSnapshot.abandon()
	}
	m.db.Unload()
	runtime.GC()
	if err := m.db.Restore(r); err != nil {
		m.broken.Store(new(fmt.Errorf("cannot load the leader's snapshot: %w", err)))
		return err
	}
	m.markApplied(index, m.db.Checksum())
	return nil
}
