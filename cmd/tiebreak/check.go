package main

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/disk/history"
	"github.com/tiebreakdb/tiebreak/internal/disk/local"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/raft/node"
	"github.com/tiebreakdb/tiebreak/internal/raft/store"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

type checkCommand struct {
	Dir     string         `default:"tiebreak-data" placeholder:"DIR" help:"The data directory. No server may be using it. The default is ${default}."`
	List    bool           `xor:"mode" help:"Print the records that the log still has: number, time, and commands with their keys."`
	Salvage string         `xor:"mode" placeholder:"NEWDIR" help:"Write what is still good to this new data directory."`
	Until   *history.Limit `placeholder:"RECORD|TIME" help:"Salvage the data as of this record, or of the last one not after this time, such as 2026-03-01T09:30:00Z."`
}

func (*checkCommand) Help() string {
	return `It never changes DIR. Except with --list it loads the data, so it needs the memory that a server would.

Examples:

    tiebreak check --dir tiebreak-data --salvage salvaged
    tiebreak check --dir tiebreak-data --list
    tiebreak check --dir tiebreak-data --salvage rescued --until 1041`
}

func (c *checkCommand) Validate() error {
	if c.Until != nil && c.Salvage == "" {
		return errors.New("--until needs --salvage NEWDIR, the directory to write the data to")
	}
	return nil
}

func (c *checkCommand) Run() (err error) {
	// The clock stands still, so that the data stays as of its last record.
	db := core.New(core.Options{Clock: func() time.Time { return time.Unix(0, 0) }})
	defer func() { err = errors.Join(err, db.Close()) }()
	switch {
	case c.List:
		return c.withHistory(listRecords)
	case c.Until != nil:
		return c.withHistory(func(h *history.History) error { return c.goBack(h, db) })
	case c.isNode():
		return c.withHistory(func(h *history.History) error { return c.checkNode(h, db) })
	}
	return c.checkSingle(db)
}

// isNode also recognizes a node's directory that has lost its NODE file.
func (c *checkCommand) isNode() bool {
	return store.Exists(c.Dir) || store.Used(c.Dir) && !local.Used(c.Dir)
}

func (c *checkCommand) withHistory(use func(*history.History) error) error {
	open := local.OpenHistory
	if c.isNode() {
		open = node.OpenHistory
	}
	h, err := open(c.Dir)
	if err != nil {
		return err
	}
	return errors.Join(use(h), h.Close())
}

func (c *checkCommand) goBack(h *history.History, db *core.DB) error {
	at, err := h.Load(db, *c.Until)
	printFaults(h)
	if err != nil {
		return fmt.Errorf("cannot salvage %s: %w", c.Dir, err)
	}
	fmt.Printf("Loaded %s\n", describeData(db, at.Record))
	return c.salvage(db)
}

func (c *checkCommand) checkNode(h *history.History, db *core.DB) error {
	fmt.Println("This is the directory of a node in a cluster, whose other nodes may have later records.")
	at, err := h.Load(db, history.End)
	printFaults(h)
	switch {
	case errors.Is(err, history.ErrNoSnapshot) && len(h.Faults()) == 0: // it has yet to join
	case err != nil:
		return fmt.Errorf("nothing in %s can be saved: %w", c.Dir, err)
	}
	data := describeData(db, at.Record)
	switch {
	case len(h.Faults()) == 0:
		fmt.Println("No damage:", data)
		printEarliest(h)
	case h.IsEnd(at):
		fmt.Println("All the data can be saved:", data)
	default:
		fmt.Printf("This can be saved: %s\nAny later records are lost.\n", data)
	}
	switch {
	case c.Salvage != "":
		return c.salvage(db)
	case len(h.Faults()) > 0:
		return fmt.Errorf("%w; %s", h.Faults()[0], store.Remedy(c.Dir))
	}
	return nil
}

func (c *checkCommand) checkSingle(db *core.DB) error {
	report, err := local.Load(c.Dir, db, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	if err := report.Err(); err != nil && !errors.Is(err, fault.ErrDamaged) {
		return err // what could not be read may well be good
	}
	for _, file := range report.Files {
		fmt.Printf("%-22s  %s\n", file.Name, describeFile(file))
	}
	fmt.Printf("\n%s\n", describeOutcome(report, db))

	switch {
	case !report.Loaded:
		return fmt.Errorf("%s is damaged: restore a backup", c.Dir)
	case c.Salvage != "":
		return c.salvage(db)
	case report.FellBack():
		return fmt.Errorf("%s is damaged: serving it will replace the bad snapshot", c.Dir)
	case len(report.Faulty()) > 0:
		return fmt.Errorf("%s is damaged: add --salvage NEWDIR to write what can be saved to a new directory", c.Dir)
	}
	return c.withHistory(c.checkOlderFiles)
}

// checkOlderFiles reports on the files that only going back needs.
func (c *checkCommand) checkOlderFiles(h *history.History) error {
	printFaults(h)
	if len(h.Faults()) > 0 {
		return fmt.Errorf("the history in %s is damaged: it can be served, but --until cannot reach every point", c.Dir)
	}
	printEarliest(h)
	return nil
}

func printFaults(h *history.History) {
	for _, f := range h.Faults() {
		fmt.Println("DAMAGED ", f)
	}
}

func printEarliest(h *history.History) {
	if earliest, found := h.Earliest(); found {
		fmt.Printf("With --until it can go back as far as %v.\n", earliest)
	}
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

func (c *checkCommand) salvage(db *core.DB) error {
	snapshot := db.Snapshot()
	defer snapshot.Release()
	if err := local.Create(vfs.OS{}, c.Salvage, snapshot.Save); err != nil {
		return fmt.Errorf("cannot salvage: %w", err)
	}
	fmt.Printf("Saved. To serve it: tiebreak serve --dir %s\n", c.Salvage)
	return nil
}
