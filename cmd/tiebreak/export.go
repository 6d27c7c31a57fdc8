package main

import (
	"os"

	"github.com/tiebreakdb/tiebreak/internal/tool/exporter"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/internal/tool/sheet"
)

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
		return exporter.Export(conn, c.view(), c.Format, os.Stdout)
	})
}
