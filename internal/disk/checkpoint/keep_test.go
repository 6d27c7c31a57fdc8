package checkpoint

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

func keeping(history time.Duration) Policy {
	p := Defaults()
	p.KeepHistory = history
	return p
}

func numbers(k Kept) (list []uint64) {
	for _, o := range k.List() {
		list = append(list, o.Number)
	}
	return list
}

func TestKeptSnapshotsReachBackFarEnoughAndLittleFurther(t *testing.T) {
	for _, history := range []time.Duration{0, time.Minute, 3 * time.Hour, 24 * time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, uint64(history)))
			k := keeping(history).Resume(nil, 0, func(uint64) string { return "" }, time.Now())
			written := []time.Time{time.Now()}
			for newest := range uint64(2000) {
				longest := []time.Duration{time.Second, time.Minute, time.Hour}[newest/100%3]
				time.Sleep(1 + time.Duration(random.Int64N(int64(longest))))
				k = k.Replace(Older{Number: newest, Segment: newest})
				written = append(written, time.Now())

				kept := numbers(k)
				age := time.Since(written[kept[0]])
				switch {
				case kept[len(kept)-1] != newest || !k.HasSnapshot(newest):
					t.Fatalf("%v: the snapshot before the newest is not in %v", history, kept)
				case kept[0] > 0 && age < history:
					t.Fatalf("%v: the oldest snapshot is only %v old", history, age)
				case kept[0] > 0 && age > history+time.Hour:
					t.Fatalf("%v: the oldest snapshot is %v old", history, age)
				case len(kept) > 2*max(4, int(history/time.Hour))+3 || history == 0 && len(kept) > 1:
					t.Fatalf("%v: %d snapshots are kept", history, len(kept))
				case !k.HasSegment(kept[0]) || kept[0] > 0 && k.HasSegment(kept[0]-1):
					t.Fatalf("%v: the log does not start at snapshot %d", history, kept[0])
				}
			}
			time.Sleep(history)
			if k, _ = k.Expire(); len(k.List()) != 1 {
				t.Errorf("%v: an idle directory keeps %v", history, numbers(k))
			}
		})
	}
}

func TestTimeWithoutARunningServerCostsNoHistory(t *testing.T) {
	dir := t.TempDir()
	path := func(number uint64) string { return filepath.Join(dir, strconv.FormatUint(number, 10)) }
	synctest.Test(t, func(t *testing.T) {
		stopped := time.Now().AddDate(-10, 0, 0) // or the clock is ten years ahead
		for number, minutes := range []time.Duration{150, 100, 50, 20, 0} {
			at := stopped.Add(-minutes * time.Minute)
			if err := errors.Join(os.WriteFile(path(uint64(number)), nil, 0o600), os.Chtimes(path(uint64(number)), at, at)); err != nil {
				t.Fatal(err)
			}
		}
		k := keeping(time.Hour).Resume([]Older{{Number: 0}, {Number: 1}, {Number: 2}, {Number: 3}}, 4, path, stopped)
		if got := numbers(k); !slices.Equal(got, []uint64{1, 2, 3}) {
			t.Errorf("at the start: %v", got)
		}
		time.Sleep(10 * time.Minute)
		if k, changed := k.Expire(); !changed || !slices.Equal(numbers(k), []uint64{2, 3}) {
			t.Errorf("ten minutes later: %v", numbers(k))
		}
	})
}
