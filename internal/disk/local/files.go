package local

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

const (
	controlName = "CONTROL"
	controlTemp = "CONTROL.tmp"
)

func snapshotName(number uint64) string { return fmt.Sprintf("snapshot-%010d.db", number) }
func segmentName(number uint64) string  { return fmt.Sprintf("log-%010d.wal", number) }

// A position names a record of the log.
type position struct {
	Segment uint64
	Seq     uint64
}

// control is the content of CONTROL: one header. It is overwritten in place, which
// is atomic because it lies within one sector.
type control struct {
	level    wire.Level // that of the header, which no file of the directory is above
	id       uint64     // random; in every file of the directory
	spare    uint64     // equal to snapshot if there is only that one
	snapshot uint64
	segment  uint64 // the newest
	savedAt  uint64 // Unix milliseconds
	// synced is kept outside the log because truncating the log would also cut
	// off all that the log says about itself.
	synced position
}

var controlFormat = header.Format{Name: "control file", Magic: "TIEBKCTL", Version: 1, Fields: 7}

func (c *control) append(dst []byte) []byte {
	return controlFormat.At(c.level).Append(dst, c.id, c.spare, c.snapshot, c.segment, c.savedAt, c.synced.Segment, c.synced.Seq)
}

func readControl(dir string) (c control, err error) {
	b, err := os.ReadFile(filepath.Join(dir, controlName))
	if err != nil {
		return c, err
	}
	err = controlFormat.Parse(b, &c.id, &c.spare, &c.snapshot, &c.segment, &c.savedAt, &c.synced.Segment, &c.synced.Seq)
	if err == nil {
		c.level = header.Level(b)
	}
	return c, err
}

func unixMilli(t time.Time) uint64 { return uint64(t.UnixMilli()) }

type fileKind int

const (
	controlFile fileKind = iota
	segmentFile
	snapshotFile
	tempFile // a snapshot that is not whole
)

// An entry is a file of ours in a directory.
type entry struct {
	name   string
	kind   fileKind
	number uint64
	size   int64
}

var namePatterns = [...]*regexp.Regexp{
	controlFile:  regexp.MustCompile(`^CONTROL()$`),
	segmentFile:  regexp.MustCompile(`^log-(\d{10})\.wal$`),
	snapshotFile: regexp.MustCompile(`^snapshot-(\d{10})\.db$`),
	tempFile:     regexp.MustCompile(`^snapshot-(\d{10})\.db\.tmp$`),
}

// list returns our files, those of one kind by rising number. It skips all others.
func list(dir string) ([]entry, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, file := range files {
		for kind, pattern := range namePatterns {
			match := pattern.FindStringSubmatch(file.Name())
			if match == nil {
				continue
			}
			info, err := file.Info()
			if err != nil {
				return nil, err
			}
			number, _ := strconv.ParseUint(match[1], 10, 64) // CONTROL has none
			entries = append(entries, entry{file.Name(), fileKind(kind), number, info.Size()})
		}
	}
	return entries, nil
}

// names reports whether e is one of the files that must exist.
func (c *control) names(e entry) bool {
	switch e.kind {
	case segmentFile:
		return c.spare <= e.number && e.number <= c.segment
	case snapshotFile:
		return e.number == c.spare || e.number == c.snapshot
	default:
		return e.kind == controlFile
	}
}
