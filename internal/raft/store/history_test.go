package store

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
	"github.com/tiebreakdb/tiebreak/internal/disk/history"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
)

func (s *script) expectSnapshots(want ...uint64) {
	s.Helper()
	files, err := listFiles(s.dir.path)
	must(s, err)
	var got []uint64
	for _, f := range files {
		if f.suffix == snapshotSuffix {
			got = append(got, f.number)
		}
	}
	if !slices.Equal(got, want) {
		s.Errorf("the snapshots are %v, want %v", got, want)
	}
}

func (s *script) restart(policy checkpoint.Policy) {
	must(s, s.dir.Close())
	var err error
	s.dir, err = Open(unsynced{}, s.dir.path, "a", policy)
	must(s, err)
}

func TestSnapshotBeforeTheNewestIsKept(t *testing.T) {
	s := newScript(t, vfs.OS{}, t.TempDir(), 0)
	defer func() { must(t, s.dir.Close()) }()
	s.newTerm()
	for index := range uint64(3) {
		s.append(index+1, 1)
		must(t, s.dir.Roll())
		s.snapshot(index+1, 1)
	}
	s.restart(checkpoint.Defaults())
	s.expectSnapshots(2, 3)
	must(t, s.dir.Trim())
	s.expectSnapshots(3)

	// With no log left, only CutOff leads to the snapshot that removes an erased name.
	s.snapshot(9, 1)
	s.restart(checkpoint.Defaults())
	s.expectSnapshots(3, 4)
	if usage := s.dir.Usage(9); usage.Log != 0 || !usage.CutOff {
		t.Errorf("after a snapshot from the leader: %+v", usage)
	}
	must(t, s.dir.Trim())
	s.expectSnapshots(4)
	if s.dir.Usage(9).CutOff {
		t.Error("an idle node would take snapshots for ever")
	}
}

func TestHistoryListsEachEntryThatWasNotReplaced(t *testing.T) {
	policy := checkpoint.Defaults()
	policy.KeepHistory = time.Hour
	for seed := range uint64(5) {
		s := newScript(t, unsynced{}, t.TempDir(), seed)
		must(t, s.dir.Claim())
		s.restart(policy)
		var want []raft.Log
		for range 40 {
			s.step()
			first, _ := s.dir.FirstIndex()
			last, _ := s.dir.LastIndex()
			for index := max(first, s.want.Base+1); index <= last; index++ {
				var log raft.Log
				must(t, s.dir.GetLog(index, &log))
				want = append(slices.DeleteFunc(want, func(l raft.Log) bool { return l.Index >= index }), log)
			}
		}
		must(t, s.dir.Close())

		var body []byte
		h, err := history.Open(s.dir.path, func(path string) (history.Layout, error) {
			layout, err := Describe(path)
			layout.Snapshots = nil // the script's hold no state
			layout.Decode = func(b []byte) ([]*core.Batch, error) { body = b; return nil, nil }
			return layout, err
		})
		must(t, err)
		var got, wanted []string
		must(t, h.List(func(at history.Point, _ []*core.Batch) error {
			got = append(got, fmt.Sprintf("%d %s", at.Record, body))
			return nil
		}))
		for _, log := range want {
			wanted = append(wanted, fmt.Sprintf("%d %s", log.Index, log.Data))
		}
		if !slices.Equal(got, wanted) || len(h.Faults()) > 0 {
			t.Errorf("seed %d: got %.8v with %v, want %.8v", seed, got, h.Faults(), wanted)
		}
		must(t, h.Close())
	}
}
