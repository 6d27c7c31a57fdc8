package node

import (
	"fmt"
	"io"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
)

// An fsm is the DB as Raft's state machine. Raft calls it from one goroutine.
type fsm struct{ *Node }

var _ raft.ConfigurationStore = fsm{}

// Apply implements raft.FSM. The leader applies the callers' own batches, so that
// their reads and replies run in place. A follower decodes the entry.
func (m fsm) Apply(log *raft.Log) any {
	if m.broken.Load() != nil {
		return nil
	}
	if l := m.leadership.Load(); l != nil {
		if p := l.writes.claim(log.Data); p != nil {
			m.db.Apply(p.batches...)
			m.markApplied(log.Index)
			close(p.done)
			return nil
		}
	}
	if err := applyEntry(m.db, log); err != nil {
		m.broken.Store(&err) // a node that skipped the entry would differ from the others
		return nil
	}
	m.markApplied(log.Index)
	return nil
}

// markApplied notes that the DB holds the log up to an entry.
func (n *Node) markApplied(index uint64) {
	n.storeLevel()
	n.applied.Store(index)
}

// StoreConfiguration implements raft.ConfigurationStore.
func (m fsm) StoreConfiguration(index uint64, _ raft.Configuration) {
	if m.broken.Load() == nil {
		m.markApplied(index)
	}
}

// Snapshot implements raft.FSM.
func (m fsm) Snapshot() (raft.FSMSnapshot, error) {
	if err := m.failure(); err != nil {
		return nil, err
	}
	return snapshot{m.db.Snapshot(), m.saver}, nil
}

type snapshot struct {
	*core.Snapshot
	saver *checkpoint.Saver
}

// Persist implements raft.FSMSnapshot. Raft closes or cancels the sink.
func (s snapshot) Persist(sink raft.SnapshotSink) error { return s.Save(s.saver.Pace(sink)) }

// Restore implements raft.FSM, for a snapshot from the leader.
func (m fsm) Restore(r io.ReadCloser) error {
	index := m.dir.SnapshotIndex()
	if err := m.db.Restore(r); err != nil {
		m.broken.Store(new(fmt.Errorf("cannot load the leader's snapshot: %w", err)))
		return err
	}
	m.markApplied(index)
	return nil
}
