package op

import "github.com/tiebreakdb/tiebreak/internal/wire"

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
