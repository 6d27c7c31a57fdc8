package node

import (
	"errors"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
)

// A scarceFS fails opens as a process does that has no descriptors left.
type scarceFS struct {
	*crashfs.FS
	left    atomic.Int64 // opens that succeed
	refused atomic.Int64
}

const plenty = 1 << 60

func (n *testNode) useScarceFS() *scarceFS {
	disk := n.useFaultyDisk()
	fs := &scarceFS{FS: disk}
	fs.left.Store(plenty)
	disk.Before(func(call crashfs.Call) error {
		if (call.Kind == crashfs.Create || call.Kind == crashfs.OpenDir) && fs.left.Add(-1) < 0 {
			fs.refused.Add(1)
			return syscall.EMFILE
		}
		return nil
	})
	n.options.FS = disk
	return fs
}

func (fs *scarceFS) wasRefused() error {
	if fs.refused.Load() < 2 {
		return errors.New("no open has been tried again")
	}
	return nil
}

func TestLackOfDescriptorsFailsASnapshotButNotTheNode(t *testing.T) {
	cl := newCluster(t, "a")
	a := cl.nodes[0]
	fs := a.useScarceFS()
	cl.start()
	for opens := int64(0); ; opens++ {
		a.dial().do("INCR writes")
		fs.left.Store(opens)
		err := a.Save()
		a.dial().do("INCR writes")
		if err == nil && opens > 0 {
			break
		}
		if err == nil || !strings.Contains(err.Error(), syscall.EMFILE.Error()) { // Raft passes on only the text
			t.Fatalf("with %d opens: got %v", opens, err)
		}
		fs.left.Store(plenty)
		want := a.dial().ask("GET writes")
		a.crash()
		cl.start()
		a.dial().expect("GET writes", "="+want)
	}
}

func TestFollowerWithoutDescriptorsWaitsToStoreATerm(t *testing.T) {
	cl := newCluster(t, "a", "b", "c")
	b, c := cl.nodes[1], cl.nodes[2]
	fs := b.useScarceFS()
	cl.start()
	fs.left.Store(0)
	c.elect()
	cl.eventually(fs.wasRefused)
	c.dial().do("SET k 1")
	fs.left.Store(plenty)
	b.dial().await("GET k", `="1"`)
	if stored, _ := b.dir.GetUint64([]byte("CurrentTerm")); stored != c.raft.Load().CurrentTerm() {
		t.Errorf("the follower has stored term %d", stored)
	}
}

func TestNodeThatWaitsForDescriptorsCanLeave(t *testing.T) {
	_, a, _, _ := formed(t)
	time.AfterFunc(3*descriptorPause, a.leave)
	if err := a.awaitDescriptors(func() error { return syscall.EMFILE }); !errors.Is(err, syscall.EMFILE) {
		t.Errorf("got %v", err)
	}
}
