package node

import (
	"io"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/raft/store"
)

// descriptorPause is the wait before an open is tried again.
const descriptorPause = 20 * time.Millisecond

// A patientStore is the directory as Raft uses it for terms and snapshots. It
// takes over the two calls whose failure Raft does not survive.
type patientStore struct {
	*store.Dir
	node *Node
}

// SetUint64 stores a term. Raft panics if it cannot, so a failure is hidden and
// the node is cut off instead. That is safe, because no other node will hear of the term.
func (s patientStore) SetUint64(key []byte, term uint64) error {
	if s.node.awaitDescriptors(func() error { return s.Dir.SetUint64(key, term) }) != nil {
		s.node.leaveIfFailed()
	}
	return nil
}

// Open opens a snapshot. One from the leader has already replaced the log, so the
// node cannot go on without loading it.
func (s patientStore) Open(id string) (meta *raft.SnapshotMeta, r io.ReadCloser, err error) {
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
