package main

import (
	"os"

	"github.com/tiebreakdb/tiebreak/internal/tool/exporter"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/internal/tool/sheet"
)

// viewFlags choose one of a board's tables.
type viewFlags struct {
	Key    string `arg:"" help:"The board."`
	Period string `placeholder:"P" help:"A kind of period (month), an earlier one (month:-1) or a label (2026-03)."`
	Teams  bool   `help:"The table of teams, in place of the members."`
}

type exportCommand struct {
	viewFlags
	Format sheet.Format `enum:"csv,jsonl" default:"csv" placeholder:"csv|jsonl" help:"CSV (the default) or JSON Lines."`
	clientFlags
}

func (*exportCommand) Help() string {
	return `The rows are those of one instant, however long they take to print.

Example:

	tiebreak export arena --period month:-1 > last-month.csv`
}

func (c *exportCommand) Run() error {
	return c.withConn(func(conn *remote.Conn) error {
		return exporter.Export(conn, remote.View(c.viewFlags), c.Format, os.Stdout)
	})
}
