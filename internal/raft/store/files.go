package store

import (
	"fmt"
	"os"
	"regexp"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/disk/local"
)

const (
	controlName = local.NodeFile
	syncedName  = "SYNCED"

	segmentSuffix  = "wal"
	snapshotSuffix = "db"
)

func segmentName(first uint64) string   { return fmt.Sprintf("raft-%016d.%s", first, segmentSuffix) }
func snapshotName(number uint64) string { return fmt.Sprintf("raft-%016d.%s", number, snapshotSuffix) }

// A numberedFile is a segment or a snapshot, whole or not.
type numberedFile struct {
	name   string
	number uint64
	suffix string
}

var numberedName = regexp.MustCompile(`^raft-(\d{16})\.(wal|db|db\.tmp)$`)

// listFiles returns a directory's numbered files, by rising number.
func listFiles(dir string) (files []numberedFile, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if match := numberedName.FindStringSubmatch(entry.Name()); match != nil {
			number, _ := strconv.ParseUint(match[1], 10, 64) // 16 digits fit
			files = append(files, numberedFile{entry.Name(), number, match[2]})
		}
	}
	return files, err
}

// Used reports whether path holds any segment or snapshot of a node.
func Used(path string) bool {
	files, _ := listFiles(path)
	return len(files) > 0
}
