package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/tool/importer"
)

type importCommand struct {
	Key     string   `arg:"" help:"The board, which must exist unless --create is given."`
	File    string   `arg:"" help:"A CSV, TSV or JSON Lines file, or - for standard input."`
	Clauses []string `arg:"" optional:"" help:"For --create, after --: the board's definition, as for LB.CREATE."`

	Member   string        `default:"member" placeholder:"COLUMN" help:"The column of the members. The default is ${default}."`
	Team     string        `placeholder:"COLUMN" help:"Put each member in the team that this column names."`
	Mode     importer.Mode `enum:"set,add,best" default:"set" placeholder:"set|add|best" help:"Set the values (the default), add them to the board's, or keep each member's best row."`
	Encoding string        `placeholder:"NAME" help:"The file's encoding, such as windows-1252 or gbk. The default is UTF-8."`
	Decimal  importer.Mark `enum:",point,comma" default:"" placeholder:"point|comma" help:"The file's decimal mark. The default is a comma between semicolons, and otherwise a point."`
	Column   []fieldValue  `sep:"none" placeholder:"FIELD=HEADER" help:"Take a field from a column that has another name. May be repeated."`
	Unset    []string      `placeholder:"WORD" help:"In a column of numbers, these words (such as DNF,DNS) unset the field, as - does."`
	At       string        `placeholder:"COLUMN" help:"Write each row at the time in this column. Without an offset it is in the board's zone."`
	Amend    string        `placeholder:"PERIOD" help:"Amend this period alone, such as week:-1, even if it is final."`
	Create   bool          `help:"Create the board from the clauses after --, if the file is good."`
	clientFlags
}

func (*importCommand) Help() string {
	return `The header names the fields. The whole file is checked first, so a bad file changes nothing.

Examples:

	tiebreak import arena scores.csv --member player --mode best
	tiebreak import cup cup.csv --unset DNF --create -- BY time ASC FIELD time DURATION 2`
}

func (c *importCommand) Validate() error {
	switch {
	case c.Create && len(c.Clauses) == 0:
		return errors.New("--create needs the board's definition at the end, such as: -- BY score DESC")
	case !c.Create && len(c.Clauses) > 0:
		return fmt.Errorf("unexpected argument %s: import takes one file, and a definition only with --create", c.Clauses[0])
	}
	return nil
}

func (c *importCommand) Run() error {
	server, err := c.server()
	if err != nil {
		return err
	}
	job := importer.Import{
		Server: server, Key: c.Key, Messages: os.Stderr,
		Member: c.Member, Team: c.Team, Mode: c.Mode, Encoding: c.Encoding, Decimal: c.Decimal,
		Columns: map[string]string{}, Unset: c.Unset, At: c.At, Amend: c.Amend, Create: c.Clauses,
	}
	for _, column := range c.Column {
		if column.value == "" || job.Columns[column.field] != "" {
			return fmt.Errorf("--column must name one column for the field %s", fault.Quote(column.field))
		}
		job.Columns[column.field] = column.value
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
	result, err := job.Write(ctx)
	if err == nil {
		_, err = fmt.Print(result)
	}
	return err
}
