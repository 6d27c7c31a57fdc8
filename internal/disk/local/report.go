package local

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/disk/history"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A Report says what loading a directory found.
type Report struct {
	Dir   string
	Files []*File
	// Loaded says that a snapshot, or the log's beginning, was there to start from.
	Loaded bool
	// Seq is the number of the last record in the loaded state.
	Seq uint64
	// Replayed counts those of its records that came from the log.
	Replayed uint64
	// Synced is the number of the last record that is known to have been synced.
	Synced uint64

	logger  *slog.Logger
	control control
	base    uint64    // the snapshot that was loaded
	live    []segment // from base on
	usage   checkpoint.Usage
	guessed bool // CONTROL could not be read
}

// A File is the verdict on one file.
type File struct {
	Name string
	// Holds describes what was read from it.
	Holds string
	// Torn counts the bytes of a torn tail, which is no damage.
	Torn int64
	// Err is of the kind fault.ErrDamaged if the file is damaged or missing.
	Err error
}

func (r *Report) add(name string) *File {
	f := &File{Name: name}
	r.Files = append(r.Files, f)
	return f
}

// fail keeps the file's first error.
func (f *File) fail(err error) {
	if f.Err == nil {
		f.Err = history.NewFault(f.Name, err).Err
	}
}

// Faulty returns the files that are damaged or could not be read.
func (r *Report) Faulty() []*File {
	return slices.DeleteFunc(slices.Clone(r.Files), func(f *File) bool { return f.Err == nil })
}

// Whole reports whether the loaded state is known to hold every synced record.
func (r *Report) Whole() bool { return r.Loaded && !r.guessed && r.Seq >= r.Synced }

// FellBack reports whether the only fault is damage to the newest snapshot, so
// that the spare and the log gave the same state.
func (r *Report) FellBack() bool {
	faulty := r.Faulty()
	return r.Whole() && len(faulty) == 1 &&
		faulty[0].Name == snapshotName(r.control.snapshot) && errors.Is(faulty[0].Err, fault.ErrDamaged)
}

// Err returns why the directory cannot be used as it is, and what to do, or nil.
func (r *Report) Err() error {
	faulty := r.Faulty()
	if len(faulty) == 0 || r.FellBack() {
		return nil
	}
	var causes []string
	for _, f := range faulty {
		path := filepath.Join(r.Dir, f.Name)
		if !errors.Is(f.Err, fault.ErrDamaged) {
			return fmt.Errorf("cannot read %s: %w", path, f.Err)
		}
		causes = append(causes, fmt.Sprintf("%s: %v", path, f.Err))
	}
	return header.Damaged("the data directory is damaged, and was left as it is: %s. "+
		"Run 'tiebreak check --dir %s' to see what can be saved, or restore a backup", strings.Join(causes, "; "), r.Dir)
}
