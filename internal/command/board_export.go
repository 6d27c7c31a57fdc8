package command

import (
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// exportPiece is about how much of an export waits for its reader.
const exportPiece = 64 << 10

// Export carries out LB.EXPORT, whose reply is [[[field, type] ...], rows]. It
// walks a snapshot without the lock, and calls drain to empty Out after each
// piece. So a slow reader holds up nobody, and a reply of any size fits.
func (c *Context) Export(db *core.DB, args [][]byte, drain func() error) error {
	defer c.view.Close()
	snapshot, err := db.Freeze(c.Caller.Space(), func(space *state.Space) error {
		return c.view.open(space, args[1], args[2:], viewClauses[:clauseTeam])
	})
	if err != nil {
		return err
	}
	defer snapshot.Release()

	c.Out.Array(2)
	c.Out.Array(len(c.view.Fields()))
	for _, field := range c.view.Fields() {
		c.Out.Strings(field.Name, field.Type.String())
	}
	c.Out.Array(c.view.Len())
	for row := range c.view.Walk(0, c.view.Len()) {
		c.replyRow(row, &c.view.query)
		if len(c.Out.Buffer) < exportPiece {
			continue
		}
		if err := drain(); err != nil {
			return err
		}
	}
	return nil
}
