package node

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
)

var errAbandoned = errors.New("the leader has sent a newer one")

// A snapshot is one that this node takes of its own DB.
type snapshot struct {
	data      *core.Snapshot
	saver     *checkpoint.Saver
	abandoned atomic.Bool
	using     sync.Mutex // held while data is read or released
}

// Persist implements raft.FSMSnapshot. Raft closes or cancels the sink.
func (s *snapshot) Persist(sink raft.SnapshotSink) error {
	s.using.Lock()
	defer s.using.Unlock()
	if s.abandoned.Load() {
		return errAbandoned
	}
	return s.data.Save(abandonableWriter{s.saver.Pace(sink), &s.abandoned})
}

// Release implements raft.FSMSnapshot.
func (s *snapshot) Release() {
	s.using.Lock()
	defer s.using.Unlock()
	s.data.Release()
}

// abandon makes the snapshot fail, and lets go of its data. It cannot wait for Raft
// to do that, since Raft persists no snapshot while it installs the leader's.
func (s *snapshot) abandon() {
	s.abandoned.Store(true)
	s.Release()
}

type abandonableWriter struct {
	to        io.Writer
	abandoned *atomic.Bool
}

func (w abandonableWriter) Write(p []byte) (int, error) {
	if w.abandoned.Load() {
		return 0, errAbandoned
	}
	return w.to.Write(p)
}
