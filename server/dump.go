package server

import (
	"bufio"
	"io"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

var dumpCommands = []command.Command{
	{Name: "lb.dump", Arity: -2, ACL: acl.Read, Summary: "Hands out a whole board of one instant, for LB.RESTORE.", Subcommands: []command.Command{
		{Name: "start", Arity: 3, Flags: command.NoMulti, Keys: command.SubcommandKey(command.Read), Syntax: "key",
			Summary: "Starts a dump on this connection, in place of any other dump or backup.", Local: onConn(startDump)},
		{Name: "read", Arity: 2, Flags: command.NoMulti,
			Summary: "Returns the dump's next piece, or nil at its end.", Local: onConn(readDownload("dump", "LB.DUMP"))},
	}},
}

// dumpPiece is about the size of a dump's pieces.
const dumpPiece = 1 << 20

func startDump(c *conn, args [][]byte) error {
	c.download.end()
	if err := c.server.readers.awaitRoom(c.socket); err != nil {
		return err
	}
	var b *board.Board
	var now int64
	reader := new(paged.Reader)
	err := c.server.db.ReadKeys(c.space, func(space *state.Space) error {
		live, err := space.Board(args[2])
		if err == nil {
			b, now = state.Freeze(reader, live), space.Now()
		}
		return err
	}, args[2])
	if err != nil {
		return err
	}
	c.download.start(reader, func(w io.Writer) error {
		pieces := bufio.NewWriterSize(w, dumpPiece)
		if err := state.WriteDump(pieces, b, now); err != nil {
			return err
		}
		return pieces.Flush()
	})
	c.Out.OK()
	return nil
}
