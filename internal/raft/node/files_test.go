package node

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/disk/history"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

const erased = "zebedee-quux"

// holder returns an error that names a file of the node with the erased name in it.
func (n *testNode) holder() error {
	image, err := crashfs.ReadImage(n.path)
	for name, content := range image {
		if bytes.Contains(content, []byte(erased)) {
			return fmt.Errorf("%s of %s holds %s", name, n.name, erased)
		}
	}
	return err
}

func TestErasedNameLeavesEachDiskAfterTwoSnapshots(t *testing.T) {
	cl := newCluster(t, "a", "b", "c")
	a, b, c := cl.nodes[0], cl.nodes[1], cl.nodes[2]
	c.options.SaveEvery, c.options.Tick = 300*time.Millisecond, 50*time.Millisecond
	cl.start()
	leader := a.dial()
	leader.do("LB.CREATE arena BY score DESC", "LB.WRITE arena "+erased+" SET score 1", "SAVE", "LB.ERASE "+erased)
	cl.awaitCaughtUp()
	wantError(t, a.holder(), erased)
	wantError(t, b.holder(), erased)

	leader.do("SAVE", "SET later 1", "SAVE")
	must(t, a.holder())
	cl.awaitCaughtUp()
	b.stop() // its first snapshot
	b.start()
	b.dial().do("SAVE")
	must(t, b.holder())
	cl.eventually(func() error { return c.holder() })
	cl.awaitSameData()
}

func TestLongLogStartsASnapshot(t *testing.T) {
	cl := newCluster(t, "a")
	a := cl.nodes[0]
	a.options.SaveAfter, a.options.Tick = 10_000, 10*time.Millisecond
	cl.start()
	client := a.dial()
	client.do("SET k 1")
	if status := a.Status(); status.Unsaved == 0 || a.dir.SnapshotIndex() != foundingIndex {
		t.Errorf("after one write: %+v", status)
	}
	must(t, client.Do("SET", "k", string(make([]byte, 3*fullEntry))).Err())
	client.await("INFO persistence", "rdb_changes_since_last_save:0", "rdb_bgsave_in_progress:0", "rdb_last_bgsave_status:ok")
	client.do("SET k 2", "BGSAVE")
	client.await("INFO persistence", "rdb_changes_since_last_save:0")
}

func TestWritesThatOutrunTheLeadersSnapshotWait(t *testing.T) {
	cl := newCluster(t, "a")
	a := cl.nodes[0]
	disk := a.useFaultyDisk()
	a.options.Allowance, a.options.CommitTimeout = 1, time.Minute
	cl.start()
	must(t, a.dial().Do("SET", "k", string(make([]byte, fullEntry))).Err())

	release := cl.hang(disk, ".db.tmp")
	must(t, a.SaveInBackground())
	written := make(chan error)
	go func() { written <- a.Commit(t.Context(), new(core.Batch)) }()
	select {
	case <-written:
		t.Fatal("the write did not wait")
	case <-time.After(50 * time.Millisecond):
	}
	release()
	must(t, <-written)
}

func TestNodeWhoseDiskFailsLeavesAndComesBack(t *testing.T) {
	cl := newCluster(t, "a", "b", "c")
	a, b := cl.nodes[0], cl.nodes[1]
	disk := b.useFaultyDisk()
	cl.start()
	leader, follower := a.dial(), b.dial()
	leader.do("SET k 1")
	cl.awaitCaughtUp()

	disk.Before(func(crashfs.Call) error { return errors.New("no space left") })
	leader.do("SET k 2")
	leader.await("LB.CLUSTER STATUS", `"name","b","role","follower","state","down"`)
	follower.expect("SET k 3", "READONLY", "has left its group", "no space left")
	follower.expect("INFO persistence", "aof_last_write_status:err")
	follower.expect("GET k", `="1"`)

	b.crash()
	disk.Before(nil)
	b.start()
	cl.awaitSameData()
}

func TestLeaderWhoseDiskHangsStepsDownAndComesBack(t *testing.T) {
	cl := newCluster(t, "a", "b", "c").electing()
	disks := map[*testNode]*crashfs.FS{}
	for _, n := range cl.nodes {
		disks[n], n.options.CommitTimeout = n.useFaultyDisk(), 2*time.Second
	}
	cl.start()
	stuck := cl.leader()
	release := cl.hang(disks[stuck], "")
	if stuck.Commit(t.Context(), new(core.Batch)) == nil {
		t.Error("a write did not wait for the disk")
	}
	cl.eventually(func() error { return cl.leader().Commit(t.Context(), new(core.Batch)) })
	if stuck.Cluster().Self.Leader {
		t.Error("the node still tells clients that it leads")
	}
	release()
	cl.awaitSameData()
}

func TestNodeThatCannotStoreATermLeaves(t *testing.T) {
	cl := newCluster(t, "a", "b", "c")
	b, c := cl.nodes[1], cl.nodes[2]
	disk := b.useFaultyDisk()
	cl.start()
	disk.Before(func(call crashfs.Call) error {
		if call.Kind == crashfs.Create {
			return errors.New("no space left")
		}
		return nil
	})
	c.elect()
	b.dial().await("SET k 1", "has left its group", "no space left")
}

func TestLeaderWhoseSnapshotIsDamagedLeaves(t *testing.T) {
	_, a, b, _ := formed(t)
	snapshots, err := filepath.Glob(filepath.Join(a.path, "*.db"))
	must(t, err)
	must(t, os.Truncate(snapshots[0], 100))
	b.wipe()
	b.start()
	b.cluster.eventually(func() error {
		if !errors.Is(a.dir.Err(), fault.ErrDamaged) || a.leading() != nil {
			return errors.New("a still leads")
		}
		return nil
	})
}

func TestNodeStopsAtAnEntryThatItCannotRead(t *testing.T) {
	cl := newCluster(t, "a")
	cl.start()
	a := cl.nodes[0]
	applied := a.applied.Load()
	must(t, a.raft.Load().Apply([]byte{entryVersion + 1}, 0).Error())
	if a.db.Write(0, &op.SetClock{Time: time.Now().Add(time.Hour).UnixMilli()}) == nil {
		t.Error("a later write was taken")
	}
	wantError(t, a.Status().WriteErr, "a later release may have written")
	wantError(t, a.Save(), "has left its group")
	if a.applied.Load() != applied {
		t.Error("the node has gone on past the entry")
	}
}

var storeAs = flag.String("store", "", "write the sample of this name into testdata")

// Each sample is the directory of a node, as a crash left it. None may ever change.
func TestStoredDirectoriesOpen(t *testing.T) {
	if *storeAs != "" {
		t.Run("store", storeSample)
		return
	}
	samples, err := filepath.Glob("testdata/v*")
	if len(samples) == 0 {
		t.Fatal("there is no sample", err)
	}
	for _, sample := range samples {
		t.Run(filepath.Base(sample), func(t *testing.T) {
			cl := newCluster(t, "a")
			a := cl.nodes[0]
			a.timing.Clock = sampleClock
			must(t, os.CopyFS(a.path, os.DirFS(sample)))
			inspect := func() *core.DB {
				db := core.New(core.Options{})
				h, err := OpenHistory(a.path)
				must(t, err)
				_, err = h.Load(db, history.End)
				must(t, errors.Join(err, h.Close()))
				return db
			}

			if got, want := inspect().Checksum(), sampleChecksums[filepath.Base(sample)]; got != want {
				t.Errorf("the checksum is %#x, where the release that wrote the sample has %#x", got, want)
			}

			a.options.Name, cl.peers["other"] = "other", "127.0.0.1:2"
			wantError(t, a.open(""), "is the directory of the node 'a', and not of 'other'")
			a.options.Name, a.options.KeepFormat = "a", true
			cl.start()
			opened := saved(t, a.db)
			a.crash()
			if !bytes.Equal(opened, saved(t, inspect())) {
				t.Error("Load and Open come to different data")
			}
			a.options.KeepFormat = false
			cl.start()
			cl.awaitLevel(wire.Newest)
			client := a.dial()
			client.expect("LB.WRITE arena abe ADD score 5 ID once", "=2")
			client.expect("LB.TOP arena 5", `=[[1,"zoe","5"],[2,"abe","5"],[3,"mia","1"]]`)
			client.expect("TTL session", "=60")
			client.expect("INFO replication", `term:3\r`)
		})
	}
}

// sampleChecksums are the checksums at the ends of the samples' logs. A node that
// came to another would halt in a cluster with the release that wrote the sample.
var sampleChecksums = map[string]state.Checksum{"v1": 0, "v2": 0x7fc8651b9547285}

func sampleClock() time.Time { return time.Date(2026, 1, 30, 12, 0, 0, 0, time.UTC) }

func storeSample(t *testing.T) {
	cl := newCluster(t, "a")
	a := cl.nodes[0]
	a.timing.Clock = sampleClock
	cl.start()
	a.dial().do("LB.CREATE arena BY score DESC", "LB.WRITE arena zoe ADD score 5", "SAVE",
		"LB.WRITE arena abe ADD score 5 ID once", "MULTI", "LB.WRITE arena mia ADD score 1", "SET session x EX 60", "EXEC")
	a.crash()
	must(t, os.CopyFS(filepath.Join("testdata", *storeAs), os.DirFS(a.path)))
}
