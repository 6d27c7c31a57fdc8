package persist

import (
	"io"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/backup"
	"github.com/tiebreakdb/tiebreak/internal/disk/local"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
)

// Backup writes all the data of one instant to w, as "tiebreak backup" does. db may also
// be in memory, or a node of a cluster. Reads and writes go on meanwhile, and the old
// version of all that changes stays in memory until Backup returns.
func Backup(db *engine.DB, w io.Writer) error {
	snapshot, err := (*core.DB)(db).ReadSnapshot()
	if err != nil {
		return err
	}
	defer snapshot.Release()
	return backup.Write(w, snapshot.Save)
}

// Restore makes a directory for [Open] from a backup, as "tiebreak restore" does. It
// refuses a directory that has data. A damaged backup gets an error of the kind
// [engine.ErrDamaged], and leaves no data behind.
func Restore(dir string, r io.Reader) error {
	state, err := backup.NewReader(r)
	if err != nil {
		return err
	}
	return local.Create(vfs.OS{}, dir, func(w io.Writer) error {
		_, err := io.Copy(w, state)
		return err
	})
}
