package state

import (
	"strconv"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

const setMembers = 5000

// writeSet gives every member of a sorted set the same score.
func writeSet(sp *Space, name string, score float64) *zset.Set {
	key := sp.Find([]byte(name))
	if !key.Exists() {
		key.Put(zset.New())
	}
	set := key.Edit().(*zset.Set)
	for i := range setMembers {
		set.Put([]byte(strconv.Itoa(i)), score)
	}
	return set
}

func checkScores(t *testing.T, set *zset.Set, want float64) {
	t.Helper()
	for i := range setMembers {
		if score, ok := set.Score([]byte(strconv.Itoa(i))); !ok || score.Float() != want {
			t.Errorf("member %d has score %v, %v; want %v", i, score.Float(), ok, want)
			return
		}
	}
}

func TestFrozenValueIsSearchedWhileItChanges(t *testing.T) {
	sp := New().Space(0)
	live := writeSet(sp, "a", 1)
	var readers [2]paged.Reader
	var frozen [2]*zset.Set
	var group sync.WaitGroup
	for i := range readers {
		group.Go(func() { frozen[i] = Freeze(&readers[i], live) })
	}
	group.Wait()
	for i := range readers {
		group.Go(func() {
			checkScores(t, frozen[i], 1)
			readers[i].Release()
		})
	}
	live.RemoveRange(0, setMembers/2)
	checkScores(t, writeSet(sp, "a", 2), 2)
	group.Wait()
}

func TestFreezingOneValueLeavesOthersAlone(t *testing.T) {
	sp := New().Space(0)
	other := writeSet(sp, "other", 1)
	var reader paged.Reader
	defer reader.Release()
	Freeze(&reader, writeSet(sp, "frozen", 1))
	if writeSet(sp, "other", 2) != other || reader.Pinned() != 0 {
		t.Errorf("writes to another key copied it, and %d bytes", reader.Pinned())
	}
}

func TestPinnedCountsWhatOnlyReadersHave(t *testing.T) {
	name := []byte("a")
	holders := map[string]func(*State) (release func()){
		"a snapshot": func(s *State) func() { return s.Freeze().Thaw },
		"a reader": func(s *State) func() {
			reader := new(paged.Reader)
			Freeze(reader, s.Space(0).value(name))
			return reader.Release
		},
	}
	changes := map[string]struct {
		do          func(*Space, *Key)
		least, most float64 // times the size of the value
	}{
		"rewritten twice": {func(sp *Space, _ *Key) { writeSet(sp, "a", 2); writeSet(sp, "a", 3) }, 0.6, 1.1},
		"deleted":         {func(_ *Space, key *Key) { key.Delete() }, 1, 1.1},
		"replaced":        {func(_ *Space, key *Key) { key.Put(String("x")) }, 1, 1.1},
		"flushed":         {func(sp *Space, _ *Key) { sp.Flush() }, 1, 1.1},
		"rewritten and deleted": {func(sp *Space, key *Key) {
			writeSet(sp, "a", 2)
			key.Delete()
		}, 1, 1.1},
		"moved": {func(sp *Space, key *Key) {
			v := key.Take()
			to := sp.Find(name)
			to.Put(v)
		}, 0, 0.2},
	}
	for holder, hold := range holders {
		for change, c := range changes {
			synctest.Test(t, func(t *testing.T) {
				s := New()
				size := float64(writeSet(s.Space(0), "a", 1).Memory())
				releaseFirst, releaseSecond := hold(s), hold(s)
				key := s.Space(0).Find(name)
				c.do(s.Space(0), &key)
				synctest.Wait()
				for _, release := range []func(){releaseSecond, releaseFirst} {
					if share := float64(paged.Pinned()) / size; share < c.least || share > c.most {
						t.Errorf("%s of a value that is %s pins %.2f times its size", holder, change, share)
					}
					release()
				}
				if paged.Pinned() != 0 {
					t.Errorf("%d bytes stay pinned after %s of a value that is %s", paged.Pinned(), holder, change)
				}
			})
		}
	}
}
