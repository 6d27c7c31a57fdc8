package main

import (
	"fmt"
	"os"

	"github.com/tiebreakdb/tiebreak/internal/tool/copier"
)

type copyCommand struct {
	From             string `required:"" placeholder:"URL" help:"The Redis or Tiebreak to copy from, as redis://HOST:PORT/DATABASE or rediss://…"`
	FromPasswordFile string `placeholder:"FILE" help:"Read that server's password from this file."`
	Match            string `default:"*" placeholder:"PATTERN" help:"Copy only the keys that match this pattern."`
	clientFlags
}

func (*copyCommand) Help() string {
	return `Sorted sets, hashes, sets and strings are copied with their expiry, and replace keys of the same name. A sorted set whose key is a board here is written into that board. The boards of another Tiebreak are copied whole.

Example:

	tiebreak copy --from redis://127.0.0.1:6379 --server 127.0.0.1:6380 --match 'rank:*'`
}

func (c *copyCommand) Run() error {
	from, err := locate(c.From, c.FromPasswordFile)
	if err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	to, err := c.server()
	if err != nil {
		return err
	}
	// An interrupted copy still reports how far it came.
	ctx, stop := interruptible()
	defer stop()
	return copier.Copy(ctx, from, to, c.Match, os.Stdout, os.Stderr)
}
