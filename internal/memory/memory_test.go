package memory

import (
	"runtime"
	"testing"
	"time"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "100": 100, "100b": 100, "1k": 1000, "1kb": 1024, "512MB": 512 << 20,
		"4 GB": 4 << 30, "1.5GiB": 3 << 29, "2g": 2e9,
	} {
		if got, err := ParseSize(text); got != want || err != nil {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "gb", "-1", "1.5", "1,5gb", "1e3", "4x", "1.2.3mb", "99999999tb"} {
		if got, err := ParseSize(text); err == nil {
			t.Errorf("%q: got %d, want an error", text, got)
		}
	}
}

var ballast []byte

func TestLimitCountsOnlyLiveMemory(t *testing.T) {
	runtime.GC()
	limit := NewLimit(Used() + 8<<20)
	ballast = make([]byte, 16<<20)
	ballast = nil
	if limit.Passed() {
		t.Error("garbage passed the limit")
	}
	ballast = make([]byte, 16<<20)
	if !limit.Passed() {
		t.Errorf("%d live bytes did not pass the limit", len(ballast))
	}
	ballast = nil
	limit.Freed()
	if limit.Passed() {
		t.Error("the limit is still passed after the memory was freed")
	}
}

// useUp leaves a budget with no time for a collection.
func (b *budget) useUp() { b.paidOff = time.Now().Add(time.Hour) }

func TestDeletionMakesRoomThoughFillingUsedUpTheCollections(t *testing.T) {
	runtime.GC()
	limit := NewLimit(Used() + 8<<20)
	ballast = make([]byte, 16<<20)
	if !limit.Passed() {
		t.Errorf("%d live bytes did not pass the limit", len(ballast))
	}
	limit.budget.useUp()
	ballast = nil
	limit.Freed()
	if limit.Passed() {
		t.Error("the limit is still passed after the memory was freed")
	}
}

func TestCopiesCountWithoutACollection(t *testing.T) {
	const size = 2 << 20
	runtime.GC()
	limit := NewLimit(Used() + 9<<20)
	limit.collect(&limit.budget)
	limit.budget.useUp()
	var copies [][]byte
	for len(copies) < 20 && limit.Reserve(size) {
		copies = append(copies, make([]byte, size))
		limit.Release(size)
	}
	if len(copies) != 4 {
		t.Errorf("%d copies of 2 MiB were let into 9 MiB", len(copies))
	}
}

func TestCopiesCountThoughACollectionCameBeforeTheyWereMade(t *testing.T) {
	const size = 6 << 20
	runtime.GC()
	limit := NewLimit(Used() + 9<<20)
	if !limit.Reserve(size) {
		t.Fatal("6 MiB do not fit into 9 MiB")
	}
	limit.collect(&limit.budget)
	limit.budget.useUp()
	ballast = make([]byte, size)
	defer func() { ballast = nil }()
	limit.Release(size)
	if limit.Reserve(size) {
		t.Error("two copies of 6 MiB were let into 9 MiB")
	}
}

func TestSchedule(t *testing.T) {
	start := time.Unix(1000, 0)
	var plan schedule
	plan.done(start, 0)
	for _, step := range []struct {
		second int
		work   uint64
		due    bool
		cost   time.Duration
		why    string
	}{
		{second: 1, why: "nothing has happened"},
		{second: 2, work: 5, why: "it is busy"},
		{second: 3, work: 5, due: true, why: "it has fallen idle"},
		{second: 4, work: 5, why: "nothing has happened since"},
		{second: 33, work: 9, due: true, cost: time.Second, why: "it has been long, though it is busy"},
		{second: 132, work: 9, why: "the last one cost too much"},
		{second: 133, work: 9, due: true, why: "that is paid off"},
	} {
		now := start.Add(time.Duration(step.second) * time.Second)
		if got := plan.due(now, step.work); got != step.due {
			t.Fatalf("second %d: due is %v, but %s", step.second, got, step.why)
		}
		if step.due {
			plan.done(now, step.cost)
		}
	}
}
