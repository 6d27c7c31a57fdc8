package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/disk/local"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/raft/node"
	"github.com/tiebreakdb/tiebreak/internal/raft/store"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

type checkCommand struct {
	Dir     string `default:"tiebreak-data" placeholder:"DIR" help:"The data directory. No server may be using it. The default is ${default}."`
	Salvage string `placeholder:"NEWDIR" help:"Write what is still good to this new data directory."`
}

func (*checkCommand) Help() string {
	return `It loads the data, so it needs the memory that a server would. It never changes DIR.

Example:

    tiebreak check --dir tiebreak-data --salvage salvaged`
}

func (c *checkCommand) Run() (err error) {
	// The clock stands still, so that the data stays as of its last record.
	db := core.New(core.Options{Clock: func() time.Time { return time.Unix(0, 0) }})
	defer func() { err = errors.Join(err, db.Close()) }()
	if store.Exists(c.Dir) {
		return c.checkNode(db)
	}
	report, err := local.Load(c.Dir, db)
	if err != nil {
		return err
	}
	if err := report.Err(); err != nil && !errors.Is(err, fault.ErrDamaged) {
		return err // what could not be read may well be good
	}
	for _, file := range report.Files {
		fmt.Printf("%-22s  %s\n", file.Name, describeFile(file))
	}
	db.Start(nil)
	fmt.Printf("\n%s\n", describeOutcome(report, db))

	switch {
	case !report.Loaded:
		return fmt.Errorf("%s is damaged: restore a backup", c.Dir)
	case c.Salvage != "":
		return salvage(db, c.Salvage)
	case report.FellBack():
		return fmt.Errorf("%s is damaged: serving it will replace the bad snapshot", c.Dir)
	case len(report.Faulty()) > 0:
		return fmt.Errorf("%s is damaged: add --salvage NEWDIR to write what can be saved to a new directory", c.Dir)
	}
	return nil
}

// checkNode stops at the first damage, since the group has other copies.
func (c *checkCommand) checkNode(db *core.DB) error {
	last, err := node.Load(c.Dir, db)
	if err != nil {
		return err
	}
	db.Start(nil)
	fmt.Printf("This is the directory of a node in a group, whose other nodes may have later records.\nNo damage: %s\n", describeData(db, last))
	if c.Salvage != "" {
		return salvage(db, c.Salvage)
	}
	return nil
}

func describeFile(file *local.File) string {
	switch {
	case file.Err != nil:
		return "DAMAGED  " + file.Err.Error()
	case file.Torn > 0:
		return fmt.Sprintf("ok       %s, then a torn tail of %d bytes that a start will cut off", file.Holds, file.Torn)
	}
	return "ok       " + file.Holds
}

func describeOutcome(report *local.Report, db *core.DB) string {
	if !report.Loaded {
		return "Nothing can be saved: no snapshot is good, and the log does not go back to the beginning."
	}
	data := describeData(db, report.Seq)
	switch {
	case len(report.Faulty()) == 0:
		return "No damage: " + data
	case report.Whole():
		return "All the data can be saved: " + data
	case report.Seq < report.Synced:
		return fmt.Sprintf("This can be saved: %s\nRecords %d to %d, and any after them, are lost.", data, report.Seq+1, report.Synced)
	}
	return fmt.Sprintf("This can be saved: %s\nWithout CONTROL, there is no telling whether later records are lost.", data)
}

func describeData(db *core.DB, seq uint64) (text string) {
	_ = db.Read(0, func(space *state.Space) error { // fails only on a closed DB
		data, keys := space.State(), 0
		for i := range state.Spaces {
			keys += data.Space(i).Len()
		}
		text = fmt.Sprintf("the data as of record %d (time: %s, keys: %d).", seq, period.UTC.Format(data.Now()), keys)
		return nil
	})
	return text
}

func salvage(db *core.DB, dir string) error {
	snapshot := db.Snapshot()
	defer snapshot.Release()
	if err := local.Create(vfs.OS{}, dir, snapshot.Save); err != nil {
		return fmt.Errorf("cannot salvage: %w", err)
	}
	fmt.Printf("Saved. To serve it: tiebreak serve --dir %s\n", dir)
	return nil
}
