// Package importer writes the rows of a file to a board on a server.
//
// It reads the file twice and holds only a few thousand rows at a time. Check
// finds every fault that can be known without writing, so that a bad file
// changes nothing. Write then sends the rows in the file's order.
package importer

import (
	"context"
	"fmt"
	"io"
	"os"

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
	Decimal  Mark // empty to go by the separator

	// Messages takes the notes and, if it is a terminal, a progress bar.
	Messages io.Writer

	definition *boarddef.Definition
	contents   *io.SectionReader
	spool      *os.File // the copy of a file that can be read only once
}

// readDefinition also refuses options that the board would refuse in every row.
func (im *Import) readDefinition(ctx context.Context) error {
	conn, err := im.Server.Dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	im.definition, err = remote.Definition(conn, im.Key)
	switch {
	case err != nil:
		return err
	case im.Mode == Add && im.definition.Cap > 0:
		return fmt.Errorf("--mode add cannot be used on %s, which has a CAP", fault.Quote(im.Key))
	case im.Team != "" && im.definition.Teams == 0:
		return fmt.Errorf("--team needs a board with TEAMS, and %s has none", fault.Quote(im.Key))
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
	im.spool, err = os.CreateTemp("", "tiebreak-import-")
	if err != nil {
		return err
	}
	_ = os.Remove(im.spool.Name()) // so that not even a kill leaves it; on Windows, Close does this
	size, err := io.Copy(im.spool, file)
	im.contents = io.NewSectionReader(im.spool, 0, size)
	return err
}

// Close removes the temporary file, if one was needed.
func (im *Import) Close() {
	if im.spool != nil {
		_ = im.spool.Close() // it has served
		_ = os.Remove(im.spool.Name())
	}
}

// pass starts a reading of the file. The caller ends the bar.
func (im *Import) pass(label string) (*records, progress.Bar, error) {
	bar := progress.Bytes(im.Messages, label, im.contents.Size())
	r, err := newRecords(im, io.TeeReader(io.NewSectionReader(im.contents, 0, im.contents.Size()), bar))
	return r, bar, err
}
