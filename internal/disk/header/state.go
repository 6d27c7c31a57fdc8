package header

import (
	"io"

	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A StateWriter passes a saved state on and notes its level, which the header of
// the file must repeat. The state may come from another node, so only its own
// first bytes can tell.
type StateWriter struct {
	io.Writer
	level wire.Level // 0 until the first byte
}

func (w *StateWriter) Write(p []byte) (int, error) {
	if w.level == 0 && len(p) > 0 {
		w.level = wire.LevelOf(p)
	}
	return w.Writer.Write(p)
}

// Level returns the level for the header. For a state of a later release that is
// wire.Newest, the level of the file around it, and loading the state will fail.
func (w *StateWriter) Level() wire.Level { return min(max(w.level, wire.Level1), wire.Newest) }
