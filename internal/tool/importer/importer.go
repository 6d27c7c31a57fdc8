// Package importer writes the rows of a file to a board on a server.
//
// It reads the file twice and holds only a few thousand rows at a time. Check
// finds every fault that can be known without writing, so that a bad file
// changes nothing. Write then sends the rows in the file's order.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/tool/progress"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A Mode says how a row of the file meets the member's row on the board.
type Mode string

// The modes.
const (
	Set  Mode = "set"  // its values replace the board's
	Add  Mode = "add"  // its numbers are added, and its texts replace
	Best Mode = "best" // it is set only if that makes the row better
)

// A Mark is what sets off a number's decimals.
type Mark string

// The marks.
const (
	Point Mark = "point"
	Comma Mark = "comma"
)

// An Import is one file on its way to one board. Call Check, Write and Close.
type Import struct {
	Server *remote.Server
	Key    string

	Member   string // the column of the members
	Team     string // the column of their teams, if any
	Mode     Mode
	Encoding string
	Decimal  Mark              // empty to go by the separator
	Columns  map[string]string // the column of each field that does not go by its own name
	Unset    []string          // the words that stand for no number
	At       string            // the column of the rows' times, if any
	Amend    string            // the one period that the rows amend, if any

	// Create, unless empty, holds the clauses with which Write creates the board.
	Create []string

	// Messages takes the notes and, if it is a terminal, a progress bar.
	Messages io.Writer

	definition *boarddef.Definition
	times      *timeReader // with At
	contents   *io.SectionReader
	spool      temporary // the copy of a file that can be read only once
	result     Result    // as far as Check can tell it
}

func (im *Import) readDefinition(ctx context.Context) error {
	conn, err := im.Server.Dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if len(im.Create) == 0 {
		im.definition, err = remote.Definition(conn, im.Key)
	} else {
		im.definition, err = im.parseCreate()
	}
	if err != nil || im.At == "" {
		return err
	}
	clock, err := conn.Do("LB.CLOCK")
	if err != nil {
		return fmt.Errorf("--at needs the server's time: %w", err)
	}
	im.times, err = newTimeReader(im.definition, clock.Text)
	return err
}

func (im *Import) parseCreate() (*boarddef.Definition, error) {
	def, err := remote.ParseDefinition(im.Create)
	if err != nil {
		return nil, fmt.Errorf("the clauses of --create: %w", err)
	}
	return def, nil
}

// checkOptions refuses options that the board would refuse in every row.
func (im *Import) checkOptions() error {
	switch {
	case im.At != "" && im.Amend != "":
		return errors.New("--at and --amend exclude each other")
	case im.Mode == Best && im.Amend != "":
		return errors.New("--mode best cannot be used with --amend, which changes a row whatever it holds")
	case im.Mode == Add && im.definition.Cap > 0:
		return fmt.Errorf("--mode add cannot be used on %s, which has a CAP", fault.Quote(im.Key))
	case im.Team != "" && im.definition.Teams == 0:
		return fmt.Errorf("--team needs a board with TEAMS, and %s has none", fault.Quote(im.Key))
	}
	for _, field := range slices.Sorted(maps.Keys(im.Columns)) {
		if !slices.Contains(im.fieldNames(), field) {
			return fmt.Errorf("--column takes FIELD=HEADER, and %s is not among the fields that can be written: %s",
				fault.Quote(field), list(im.fieldNames()))
		}
	}
	return nil
}

// open makes the contents of file ready to be read twice.
func (im *Import) open(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return fmt.Errorf("%s is a directory: name a file in it", file.Name())
	}
	if info.Mode().IsRegular() {
		start, err := file.Seek(0, io.SeekCurrent)
		im.contents = io.NewSectionReader(file, start, info.Size()-start)
		return err
	}
	im.spool, err = newTemporary()
	if err != nil {
		return err
	}
	size, err := io.Copy(im.spool, file)
	im.contents = io.NewSectionReader(im.spool, 0, size)
	return err
}

// Close removes the temporary file, if one was needed.
func (im *Import) Close() { im.spool.discard() }

// pass starts a reading of the file. The caller ends the bar.
func (im *Import) pass(label string) (*records, progress.Bar, error) {
	bar := progress.Bytes(im.Messages, label, im.contents.Size())
	r, err := newRecords(im, io.TeeReader(io.NewSectionReader(im.contents, 0, im.contents.Size()), bar))
	return r, bar, err
}
