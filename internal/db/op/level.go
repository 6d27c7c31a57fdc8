package op

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// KindRaiseLevel is the last kind, apart from those on data.
const KindRaiseLevel Kind = 255

// Level returns the first level that has operations of kind k.
func (k Kind) Level() wire.Level {
	if KindSetClock <= k && k <= KindErase || KindDelete <= k && k <= KindFlush {
		return wire.Level1
	}
	return wire.Level2
}

// Fits reports whether a log at the given level can store o. It cannot if o's
// kind is later, if o has a tagged option, or if o's Code calls Need.
func Fits(o Op, level wire.Level) bool {
	return wire.Fits(level, func(c *wire.Codec) { Code(c, &o) })
}

// RaiseLevel moves the state up to a level. It never moves it down.
type RaiseLevel struct {
	Level wire.Level
}

// Kind implements Op.
func (*RaiseLevel) Kind() Kind { return KindRaiseLevel }

// Code implements Op.
func (o *RaiseLevel) Code(c *wire.Codec) {
	wire.Int(c, &o.Level)
	c.Need(o.Level)
}

// Apply implements Op.
func (o *RaiseLevel) Apply(space *state.Space) error {
	space.State().RaiseLevel(o.Level)
	return nil
}
