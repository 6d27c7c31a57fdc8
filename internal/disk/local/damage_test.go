package local

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

const (
	firstSegment = "log-0000000000.wal"
)

func with(image crashfs.Image, name string, content []byte) crashfs.Image {
	image = maps.Clone(image)
	image[name] = content
	if content == nil {
		delete(image, name)
	}
	return image
}

func flip(content []byte, at int) []byte {
	content = bytes.Clone(content)
	content[at] ^= 0x01
	return content
}

// recordEnds returns the offset after each record of a segment.
func recordEnds(t *testing.T, segment []byte) (ends []int) {
	id, err := wal.Identify(bytes.NewReader(segment))
	must(t, err)
	_, err = wal.Scan(bytes.NewReader(segment), int64(len(segment)), id, 0, func(r wal.Record) error {
		ends = append(ends, int(r.Offset)+wal.HeaderSize+len(r.Payload))
		return nil
	})
	must(t, err)
	return ends
}

// damages returns ways to damage one file, by description. Nil means missing.
func damages(t *testing.T, name string, content []byte) map[string][]byte {
	all := map[string][]byte{"missing": nil, "emptied": {}, "zeroed": make([]byte, len(content))}
	used := len(content)
	if isSegment(name) {
		used = int(wal.EmptySize())
		for _, end := range recordEnds(t, content) {
			all[fmt.Sprint("cut between records at ", used)] = content[:used]
			all[fmt.Sprint("zeroed from ", used)] = append(bytes.Clone(content[:used]), make([]byte, len(content)-used)...)
			used = end
		}
	}
	for i := range 8 {
		at := (used - 1) * i / 7
		all[fmt.Sprint("flipped at ", at)] = flip(content, at)
		all[fmt.Sprint("cut at ", at)] = content[:at]
	}
	return all
}

// refused checks that a start names the damaged file and no other, says what to
// do, and changes nothing.
func refused(t *testing.T, dir string, image crashfs.Image, name, how string) {
	t.Helper()
	must(t, image.Place(dir))
	n, err := tryOpen(dir, newFS(t, dir))
	if err == nil {
		n.kill()
		t.Fatalf("%s %s: it started", name, how)
	}
	for other := range with(image, name, []byte{}) {
		if strings.Contains(err.Error(), other+":") != (other == name) {
			t.Errorf("%s %s: got %v", name, how, err)
		}
	}
	if !errors.Is(err, fault.ErrDamaged) || !strings.Contains(err.Error(), "tiebreak check --dir "+dir) {
		t.Errorf("%s %s: got %v", name, how, err)
	}
	if after, err := crashfs.ReadImage(dir); err != nil || !maps.EqualFunc(after, image, bytes.Equal) {
		t.Errorf("%s %s: the directory was changed (%v)", name, how, err)
	}
}

func TestDamageToEachFile(t *testing.T) {
	n := start(t)
	for range 2 {
		n.extend(t, 3)
		must(t, n.Save())
	}
	n.extend(t, 3)
	killed := n.image(t)
	must(t, n.Flush())
	idle := n.powerCut(t)
	must(t, n.db.Close())

	for when, c := range map[string]struct {
		image  crashfs.Image
		newest string
	}{
		"killed":              {killed, "snapshot-0000000002.db"},
		"power cut when idle": {idle, "snapshot-0000000002.db"},
		"stopped":             {n.image(t), "snapshot-0000000003.db"},
	} {
		t.Run(when, func(t *testing.T) {
			dir := place(t, nil)
			for name, content := range c.image {
				for how, damaged := range damages(t, name, content) {
					image := with(c.image, name, damaged)
					if name == c.newest {
						fallsBack(t, image, name, 9)
					} else {
						refused(t, dir, image, name, how)
					}
				}
			}
		})
	}
}

// fallsBack checks that a start has all the data, says what happened, and
// replaces the damaged snapshot.
func fallsBack(t *testing.T, image crashfs.Image, name string, transactions int) {
	t.Helper()
	n := startFrom(t, image)
	n.expect(t, transactions)
	if !strings.Contains(n.messages.String(), name) {
		t.Errorf("%s is not named in %q", name, n.messages)
	}
	n.saver.Wait()
	if n.Status().Unsaved != 0 {
		t.Error("no new snapshot was written")
	}
	n.kill()
	report, err := Load(n.path, core.New(core.Options{}), quiet)
	if err != nil || len(report.Faulty()) > 0 {
		t.Errorf("the directory is not whole again: %v, %v", err, report.Faulty())
	}
}

func TestFirstSnapshotFallsBackToTheWholeLog(t *testing.T) {
	n := start(t)
	n.extend(t, 4)
	must(t, n.db.Close())
	const name = "snapshot-0000000001.db"
	fallsBack(t, with(n.image(t), name, nil), name, 4)

	_, err := tryOpen(place(t, with(with(n.image(t), name, nil), firstSegment, nil)), nil)
	if !errors.Is(err, fault.ErrDamaged) {
		t.Errorf("with neither: got %v", err)
	}
}

func TestFilesOfAnotherDirectoryOrTime(t *testing.T) {
	var images []crashfs.Image
	var early []byte
	for range 2 {
		n := start(t)
		for range 2 {
			early = n.image(t)[controlName]
			must(t, n.Save())
			n.extend(t, 2)
		}
		images = append(images, n.image(t))
	}
	other, ours, dir := images[0], images[1], place(t, nil)
	for _, name := range []string{"log-0000000002.wal", "snapshot-0000000001.db"} {
		refused(t, dir, with(ours, name, other[name]), name, "from another directory")
	}
	refused(t, dir, with(ours, controlName, early), controlName, "from an earlier time")
}

// After a power cut CONTROL may be behind. The records then vouch for each other.
func TestTornTailOrDamage(t *testing.T) {
	n := start(t, everySecond)
	stale := n.image(t)[controlName]
	n.extend(t, 2)
	must(t, n.Flush())
	n.extend(t, 3)
	image := with(n.image(t), controlName, stale)
	segment := image[firstSegment]

	for i, end := range recordEnds(t, segment) {
		broken := with(image, firstSegment, flip(segment, end-1))
		if i < 2 {
			refused(t, place(t, nil), broken, firstSegment, fmt.Sprint("flipped in record ", i+1))
			continue
		}
		torn := startFrom(t, broken)
		torn.expect(t, i)
		if log := torn.messages.String(); !strings.Contains(log, "torn tail") || !strings.Contains(log, firstSegment) {
			t.Errorf("record %d: the log says %q", i+1, log)
		}
		if left := torn.image(t)[firstSegment]; !bytes.Equal(left, segment[:recordEnds(t, segment)[i-1]]) {
			t.Errorf("record %d: %d bytes are left", i+1, len(left))
		}
	}
}

func TestReservedZerosAreNoTornTail(t *testing.T) {
	n := start(t)
	n.extend(t, 2)
	if log := startFrom(t, n.image(t)).messages.String(); strings.Contains(log, "WARN") {
		t.Errorf("the log says %q", log)
	}
}

func TestLoadReachesTheDamage(t *testing.T) {
	n := start(t)
	for range 2 {
		n.extend(t, 3)
		must(t, n.Save())
	}
	n.extend(t, 3)
	const spare, spareLog, newest, liveLog = "snapshot-0000000001.db", "log-0000000001.wal", "snapshot-0000000002.db", "log-0000000002.wal"
	image := n.image(t)
	thirdRecordFlipped := func(name string) []byte { return flip(image[name], recordEnds(t, image[name])[1]) }

	for what, c := range map[string]struct {
		image        crashfs.Image
		transactions int // -1: nothing to start from
		whole        bool
	}{
		"no spare":             {with(image, spare, nil), 9, true},
		"no spare log":         {with(image, spareLog, nil), 9, true},
		"a segment's header":   {with(image, liveLog, flip(image[liveLog], 0)), 9, true},
		"no CONTROL":           {with(image, controlName, nil), 9, false},
		"nor newest snapshot":  {with(with(image, controlName, nil), newest, nil), 9, false},
		"a record":             {with(image, liveLog, thirdRecordFlipped(liveLog)), 8, false},
		"no live log":          {with(image, liveLog, nil), 6, false},
		"snapshot and its log": {with(with(image, newest, nil), spareLog, thirdRecordFlipped(spareLog)), 5, false},
		"both snapshots":       {with(with(image, newest, nil), spare, []byte{}), -1, false},
	} {
		db := core.New(core.Options{})
		report, err := Load(place(t, c.image), db, quiet)
		must(t, err)
		got, err := solo.length(db)
		if !report.Loaded {
			got = -1
		}
		if err != nil || got != c.transactions || report.Whole() != c.whole || !errors.Is(report.Err(), fault.ErrDamaged) {
			t.Errorf("%s: got %d transactions (%v), %+v", what, got, err, report)
		}
	}
}
