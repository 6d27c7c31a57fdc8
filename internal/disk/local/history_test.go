package local

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/disk/history"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
)

func keepHistory(d time.Duration) func(*Options) { return func(o *Options) { o.KeepHistory = d } }

// goBack returns how many transactions of solo a directory had at a limit.
func goBack(t *testing.T, dir string, limit any) (int, error) {
	t.Helper()
	var l history.Limit
	must(t, l.UnmarshalText(fmt.Append(nil, limit)))
	h, err := OpenHistory(dir)
	must(t, err)
	defer func() { must(t, h.Close()) }()
	db := core.New(core.Options{Clock: func() time.Time { return time.Unix(0, 0) }})
	if _, err := h.Load(db, l); err != nil {
		return 0, err
	}
	return solo.length(db)
}

// expectPoints checks, for each limit, the count of transactions or a part of the refusal.
func expectPoints(t *testing.T, image crashfs.Image, wants map[string]string) {
	t.Helper()
	dir := place(t, image)
	for limit, want := range wants {
		got, err := goBack(t, dir, limit)
		if err == nil && fmt.Sprint(got) != want || err != nil && (len(want) < 3 || !strings.Contains(err.Error(), want)) {
			t.Errorf("until %s: got %d, %v; want %s", limit, got, err, want)
		}
	}
	if after, err := crashfs.ReadImage(dir); err != nil || !maps.EqualFunc(image, after, bytes.Equal) {
		t.Errorf("the directory was changed (%v)", err)
	}
}

// threeSnapshots has the records 1 to 12, and a snapshot after 3, 6 and 9.
func threeSnapshots(t *testing.T, changes ...func(*Options)) *node {
	n := start(t, changes...)
	for range 3 {
		n.extend(t, 3)
		must(t, n.Save())
	}
	n.extend(t, 3)
	return n
}

func TestGoingBackReachesTheSnapshotBeforeTheNewest(t *testing.T) {
	expectPoints(t, threeSnapshots(t).image(t), map[string]string{
		"5": "the earliest point is record 6", "6": "6", "7": "7", "9": "9", "11": "11", "12": "12", "13": "the last is record 12",
		"2001-01-01T00:00:00Z": "the earliest point is record 6", "2201-01-01T00:00:00Z": "12",
	})
}

func TestGoingBackByTime(t *testing.T) {
	n := start(t)
	noon := time.Date(2200, 1, 1, 12, 0, 0, 0, time.UTC) // so the records' own times are behind the data's
	for i := range 4 {
		must(t, n.db.Write(0, &op.SetClock{Time: noon.Add(time.Duration(i) * time.Hour).UnixMilli()}))
		n.extend(t, 2)
		if i == 1 {
			must(t, n.Save())
		}
	}
	expectPoints(t, n.image(t), map[string]string{
		"2200-01-01T11:59:59.999Z": "the earliest point is record 1 (2200-01-01T12:00:00Z)",
		"2200-01-01T12:00:00Z":     "2", "2200-01-01T12:59:59.999Z": "2", "2200-01-01T13:00:00Z": "4",
		"2200-01-01T15:30:00+01:00": "6", "2200-01-01T15:00:00Z": "8",
	})
}

func TestGoingBackOnADamagedDirectory(t *testing.T) {
	const spare, newest, spareLog, liveLog = "snapshot-0000000002.db", "snapshot-0000000003.db", "log-0000000002.wal", "log-0000000003.wal"
	const late = "2201-01-01T00:00:00Z"
	image := threeSnapshots(t).image(t)
	secondRecord := func(name string) []byte { return flip(image[name], recordEnds(t, image[name])[1]-1) }
	for name, c := range map[string]struct {
		image crashfs.Image
		wants map[string]string
	}{
		"the live log":        {with(image, liveLog, secondRecord(liveLog)), map[string]string{"7": "7", "10": "10", "11": "breaks off after record 10", late: "breaks off after record 10"}},
		"the spare's log":     {with(image, spareLog, secondRecord(spareLog)), map[string]string{"7": "7", "8": "the earliest point after that is record 9", "10": "10", late: "12"}},
		"no spare's log":      {with(image, spareLog, nil), map[string]string{"6": "6", "7": "breaks off after record 6", "12": "12"}},
		"no live log":         {with(image, liveLog, nil), map[string]string{"9": "9", late: "breaks off after record 9"}},
		"a segment's header":  {with(image, spareLog, flip(image[spareLog], 0)), map[string]string{"8": "8"}},
		"the newest snapshot": {with(image, newest, flip(image[newest], 9)), map[string]string{"11": "11", late: "12"}},
		"the spare":           {with(image, spare, flip(image[spare], 9)), map[string]string{"8": "the earliest point is record 9", "10": "10"}},
		"both snapshots":      {with(with(image, spare, nil), newest, nil), map[string]string{"10": "no snapshot is good"}},
		"CONTROL":             {with(image, controlName, nil), map[string]string{"7": "7", "12": "12"}},
	} {
		t.Run(name, func(t *testing.T) { expectPoints(t, c.image, c.wants) })
	}
}

func TestHistoryIsKeptAcrossStartsAndIsNotNeededByThem(t *testing.T) {
	n := threeSnapshots(t, keepHistory(time.Hour))
	n = startFrom(t, n.powerCut(t), keepHistory(time.Hour))
	must(t, n.Save())
	image := n.image(t)
	expectPoints(t, image, map[string]string{"0": "0", "2": "2", "5": "5", "8": "8", "12": "12"})

	const oldest = "log-0000000000.wal"
	startFrom(t, with(image, oldest, flip(image[oldest], 50)), keepHistory(time.Hour)).expect(t, 12)
	startFrom(t, image).expectFiles(t, "CONTROL", "log-0000000003.wal", "log-0000000004.wal", "snapshot-0000000003.db", "snapshot-0000000004.db")
}

func TestHistoryExpiresOnAnIdleServerEvenAfterAFailedRemoval(t *testing.T) {
	n := start(t, keepHistory(50*time.Millisecond), func(o *Options) { o.Tick = time.Millisecond })
	n.extend(t, 1)
	must(t, n.Save())
	failures := 0
	n.fs.Before(func(call crashfs.Call) error {
		if call.Kind != crashfs.Remove || failures > 0 {
			return nil
		}
		failures++
		return syscall.EIO
	})
	_ = n.Save() // it fails if the history has expired by then
	eventually(t, "the first segment is gone", func() bool {
		_, err := os.Stat(filepath.Join(n.path, segmentName(0)))
		return errors.Is(err, os.ErrNotExist)
	})
	n.expect(t, 1)
}

func TestLackOfDescriptorsFailsASnapshotButNotTheLog(t *testing.T) {
	n := start(t)
	for allowed := 0; ; allowed++ {
		opens := 0
		n.fs.Before(func(call crashfs.Call) error {
			if call.Kind != crashfs.Create && call.Kind != crashfs.OpenDir {
				return nil
			}
			opens++
			if opens > allowed {
				return syscall.EMFILE
			}
			return nil
		})
		err := n.Save()
		n.extend(t, 1)
		startFrom(t, n.powerCut(t)).expect(t, allowed+1)
		if err == nil && allowed > 0 {
			return
		}
		if !errors.Is(err, syscall.EMFILE) {
			t.Fatalf("with %d opens: got %v", allowed, err)
		}
	}
}

func TestStartLogsItsProgress(t *testing.T) {
	logged := startFrom(t, threeSnapshots(t).image(t)).messages.String()
	for _, want := range []string{`"loading the snapshot" bytes=0 of=`, `"replaying the log" records=0 of=3`} {
		if !strings.Contains(logged, want) {
			t.Errorf("%s is not in:\n%s", want, logged)
		}
	}
}
