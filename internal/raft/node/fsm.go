package node

import (
	"errors"
	"fmt"
	"io"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
	"github.com/tiebreakdb/tiebreak/internal/raft/store"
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

// restore loads a directory's snapshot, if it has one.
func restore(db *core.DB, dir *store.Dir) error {
	snapshots, err := dir.List()
	if len(snapshots) == 0 {
		return err
	}
	_, r, err := dir.Open(snapshots[0].ID)
	if err != nil {
		return err
	}
	return errors.Join(db.Restore(r), r.Close())
}

// Load verifies a node's directory without changing it, and brings db, which is
// new and not started, to the end of its log. It returns that entry's index. The
// last entries may be ones that the cluster never committed.
func Load(path string, db *core.DB) (last uint64, err error) {
	dir, err := store.Inspect(path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, dir.Close()) }()
	if err := restore(db, dir); err != nil {
		return 0, err
	}
	var log raft.Log
	for last = dir.SnapshotIndex(); ; last++ {
		err := dir.GetLog(last+1, &log)
		if errors.Is(err, raft.ErrLogNotFound) {
			return last, nil
		}
		if err == nil && log.Type == raft.LogCommand {
			err = applyEntry(db, &log)
		}
		if err != nil {
			return 0, err
		}
	}
}
