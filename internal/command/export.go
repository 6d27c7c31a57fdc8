package server

import "github.com/tiebreakdb/tiebreak/internal/db/state"

var exportCommands = []command{{
	name: "lb.export", arity: -2, flags: noMulti, keys: oneKey, local: lbExport,
	syntax: "key [PERIOD period] [TEAMS]", summary: "Streams a whole view of a board, as of one instant.",
}}

// exportPiece is about how much of an export waits for its reader.
const exportPiece = 64 << 10

// lbExport replies [[[field, type] ...], rows]. It walks a snapshot without the
// lock, so a slow reader holds up nobody, and a reply of any size fits.
func lbExport(c *conn, args [][]byte) error {
	defer c.view.Close()
	snapshot, err := c.server.db.Freeze(c.space, func(space *state.Space) error {
		return c.view.open(space, args[1], args[2:], viewClauses[:clauseTeam])
	})
	if err != nil {
		return err
	}
	defer snapshot.Release()

	c.out.Array(2)
	c.out.Array(len(c.view.Fields()))
	for _, field := range c.view.Fields() {
		c.out.Strings(field.Name, field.Type.String())
	}
	c.out.Array(c.view.Len())
	for row := range c.view.Walk(0, c.view.Len()) {
		c.replyRow(row, &c.view.query)
		if len(c.out.Buffer) < exportPiece {
			continue
		}
		if err := c.drain(); err != nil {
			return err
		}
	}
	return nil
}
