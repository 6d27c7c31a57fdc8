package main

import (
	"fmt"
	"io"
	"os"

	"github.com/tiebreakdb/tiebreak/internal/tool/progress"
	"github.com/tiebreakdb/tiebreak/persist"
)

type restoreCommand struct {
	File string `arg:"" help:"A file that 'tiebreak backup' wrote, or - for standard input."`
	Dir  string `required:"" placeholder:"DIR" help:"The data directory to make. One that holds data is refused."`
}

func (*restoreCommand) Help() string {
	return `Example:

    tiebreak restore monday.backup --dir restored
    tiebreak serve --dir restored`
}

func (c *restoreCommand) Run() error {
	in := os.Stdin
	if c.File != "-" {
		var err error
		in, err = os.Open(c.File)
		if err != nil {
			return err
		}
		defer func() { _ = in.Close() }() // only read
	}
	if err := restore(in, c.Dir); err != nil {
		return fmt.Errorf("cannot restore %s: %w", in.Name(), err)
	}
	fmt.Printf("Restored. To serve it: tiebreak serve --dir %s\n", c.Dir)
	return nil
}

func restore(in io.Reader, dir string) error {
	bar := progress.Bytes(os.Stderr, "restoring", -1)
	defer bar.Done()
	return persist.Restore(dir, io.TeeReader(in, bar))
}
