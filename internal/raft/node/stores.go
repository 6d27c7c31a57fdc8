package node

import (
	"errors"
	"io"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/raft/store"
)

// descriptorPause is the wait before an open is tried again.
const descriptorPause = 20 * time.Millisecond

// A guardedStore is the directory as Raft uses it for terms and snapshots. It
// takes over the two calls whose failure Raft does not survive.
type guardedStore struct {
	*store.Dir
	node *Node
}

// SetUint64 stores a term. Raft panics if it cannot, so a failure is hidden and
// the node is cut off instead. That is safe, because no other node will hear of the term.
func (s guardedStore) SetUint64(key []byte, term uint64) error {
	if s.node.awaitDescriptors(func() error { return s.Dir.SetUint64(key, term) }) != nil {
		s.node.leaveIfFailed()
	}
	return nil
}

// Open opens a snapshot. One from the leader has already replaced the log, so the
// node cannot go on without loading it.
func (s guardedStore) Open(id string) (meta *raft.SnapshotMeta, r io.ReadCloser, err error) {
	err = s.node.awaitDescriptors(func() error {
		meta, r, err = s.Dir.Open(id)
		return err
	})
	return meta, r, err
}

// awaitDescriptors repeats a call for as long as it fails for lack of file
// descriptors, unless the node leaves the cluster first.
func (n *Node) awaitDescriptors(call func() error) error {
	err := call()
	if vfs.OutOfDescriptors(err) {
		n.log().Warn("waiting for file descriptors to come free", "cause", err)
	}
	for vfs.OutOfDescriptors(err) && n.dir.Err() == nil && sleep(n.ctx, descriptorPause) {
		err = call()
	}
	return err
}

// A logStore is where Raft keeps its log. Raft panics if it cannot read an entry
// that it has yet to apply, so the logStore halts the node and gives Raft an empty
// entry instead. That is safe, because a halted node sends and applies nothing.
type logStore struct {
	raft.LogStore
	node *Node
}

func (s logStore) GetLog(index uint64, log *raft.Log) error {
	err := s.LogStore.GetLog(index, log)
	if err == nil || index <= s.node.applied.Load() {
		return err
	}
	if errors.Is(err, raft.ErrLogNotFound) && s.node.haltErr() == nil {
		return err // Raft is comparing its log with a longer one
	}
	s.node.halt(err)
	*log = raft.Log{Index: index, Type: raft.LogNoop}
	return nil
}
