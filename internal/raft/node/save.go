package node

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A saver lets one snapshot be taken at a time, and remembers how the last went.
type saver struct {
	turn sync.Mutex // held during a snapshot

	mu     sync.Mutex
	saving bool
	err    error
	errAt  time.Time
}

// close waits for a snapshot that is under way. The node has left, so no other starts.
func (s *saver) close() {
	s.turn.Lock()
	defer s.turn.Unlock()
	s.note(false, fault.ErrClosed)
}

func (s *saver) note(saving bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saving = saving
	if !saving {
		s.err, s.errAt = err, time.Now()
	}
}

// Save implements core.DiskLog, for this node alone.
func (n *Node) Save() error {
	n.saver.turn.Lock()
	n.saver.note(true, nil)
	return n.finishSave()
}

// SaveInBackground implements core.DiskLog.
func (n *Node) SaveInBackground() error {
	if err := n.failure(); err != nil {
		return err
	}
	if !n.saver.turn.TryLock() {
		return core.ErrSaving
	}
	n.saver.note(true, nil)
	go func() {
		if err := n.finishSave(); err != nil && n.ctx.Err() == nil {
			n.log().Error("the snapshot failed, so the log goes on growing", "cause", err)
		}
	}()
	return nil
}

// finishSave takes the snapshot for which the caller has taken the turn.
func (n *Node) finishSave() error {
	defer n.saver.turn.Unlock()
	err := n.save()
	n.saver.note(false, err)
	return err
}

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
	status, _ := n.dir.Status()
	n.log().Info("wrote a snapshot", "bytes", status.SnapshotBytes, "last_entry", n.dir.SnapshotIndex(), "took", time.Since(start).Round(time.Millisecond))
	return nil
}

// tendFiles starts a snapshot when the log is long or old.
func (n *Node) tendFiles() {
	if n.dir.Flush() != nil {
		return // the node is about to leave
	}
	status, unsaved := n.dir.Status()
	long := unsaved > status.SnapshotBytes/4+n.options.SaveAfter && n.applied.Load() > n.dir.SnapshotIndex()
	old := status.LogBytes > 0 && time.Since(status.LastSave) >= n.options.SaveEvery
	n.saver.mu.Lock()
	resting := n.saver.err != nil && time.Since(n.saver.errAt) < n.options.RetryAfter
	n.saver.mu.Unlock()
	if (long || old) && !resting {
		_ = n.SaveInBackground() // the next tick tries again
	}
}

// Status implements core.DiskLog. Its records are entries of the log.
func (n *Node) Status() core.DiskStatus {
	status, _ := n.dir.Status()
	status.WriteErr = n.failure()
	n.saver.mu.Lock()
	defer n.saver.mu.Unlock()
	status.Saving, status.SaveErr = n.saver.saving, n.saver.err
	return status
}
