package main

import (
	"context"
	"fmt"
	"os"

	"github.com/tiebreakdb/tiebreak/internal/tool/importer"
)

type importCommand struct {
	Key  string `arg:"" help:"The board, which must exist."`
	File string `arg:"" help:"A CSV, TSV or JSON Lines file, or - for standard input."`

	Member   string        `default:"member" placeholder:"COLUMN" help:"The column of the members. The default is ${default}."`
	Team     string        `placeholder:"COLUMN" help:"Put each member in the team that this column names."`
	Mode     importer.Mode `enum:"set,add,best" default:"set" placeholder:"set|add|best" help:"Set the values (the default), add them to the board's, or keep each member's best row."`
	Encoding string        `placeholder:"NAME" help:"The file's encoding, such as windows-1252 or gbk. The default is UTF-8."`
	Decimal  importer.Mark `enum:",point,comma" default:"" placeholder:"point|comma" help:"The file's decimal mark. The default is a comma between semicolons, and otherwise a point."`
	clientFlags
}

func (*importCommand) Help() string {
	return `The header names the fields. The whole file is checked first, so a bad file changes nothing.

Example:

	tiebreak import arena scores.csv --member player --mode best`
}

func (c *importCommand) Run() error {
	server, err := c.server()
	if err != nil {
		return err
	}
	job := importer.Import{
		Server: server, Key: c.Key, Messages: os.Stderr,
		Member: c.Member, Team: c.Team, Mode: c.Mode, Encoding: c.Encoding, Decimal: c.Decimal,
	}
	file := os.Stdin
	if c.File != "-" {
		file, err = os.Open(c.File)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // it is only read
	}
	defer job.Close()
	if err := job.Check(context.Background(), file); err != nil {
		return err
	}
	// Until here an interrupt just ends the program. Now it must say how far it came.
	ctx, stop := interruptible()
	defer stop()
	rows, err := job.Write(ctx)
	if err == nil {
		_, err = fmt.Println("Rows imported:", rows)
	}
	return err
}
