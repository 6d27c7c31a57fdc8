package wire

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A Level is a version of everything that is stored: records, the saved state
// and the headers of files. It also selects the outcome of an operation where
// releases differ, so that an old log replays as it ran.
//
// A database is at one level, writes only that, and reads every level up to
// Newest. A released level never changes.
type Level uint32

const (
	// Level1 is what the first release wrote. Its records and saved states do not
	// name their level, and it stores a board's definition as LB.CREATE's arguments.
	Level1 Level = 1

	// Level2 makes room for change. Records and saved states name their level,
	// operations take tagged options, and definitions are stored as structures.
	Level2 Level = 2

	// Newest is the highest level that this program reads and writes.
	Newest = Level2
)

// Check returns an error if this program cannot read the named thing, which is
// at level l. That is no damage, so the error is of the kind fault.ErrInvalid.
func (l Level) Check(name string) error {
	if Level1 <= l && l <= Newest {
		return nil
	}
	return fault.Invalid(fmt.Sprintf(
		"the %s has format version %d and this program reads versions 1 to %d: use the release that wrote it, or a later one", name, l, Newest))
}

// Level returns the level that e writes.
func (e *Encoder) Level() Level { return e.level }

// Level returns the level that d reads.
func (d *Decoder) Level() Level { return d.level }

// Level returns the level that c writes or reads.
func (c *Codec) Level() Level {
	if c.dec == nil {
		return c.enc.level
	}
	return c.dec.level
}

// CodeLevel codes the level of all that follows, and switches to it. Without
// this call, encoding and decoding are at Newest.
//
// Level1 is stored as nothing, and a later level as its negative. So the next
// thing coded must be an integer that is never negative.
func (c *Codec) CodeLevel(level *Level) {
	if c.dec == nil {
		c.enc.level = *level
		if *level > Level1 {
			c.enc.Int(-int64(*level))
		}
		return
	}
	*level = Level1
	if c.dec.peek() < 0 {
		negative := int32(0)
		Int(c, &negative)
		*level = Level(-negative)
	}
	c.dec.level = *level
	if err := level.Check("data"); err != nil {
		c.dec.stop(err)
	}
}

// LevelOf returns the level of a stream that starts with CodeLevel, from the
// stream's first bytes.
func LevelOf(start []byte) Level {
	n, _ := binary.Varint(start)
	return Level(max(-n, int64(Level1)))
}

// Need says that what is being coded does not exist below a level. Below that
// level, it makes the encoding or decoding fail.
func (c *Codec) Need(level Level) {
	switch {
	case c.Level() >= level:
	case c.dec != nil:
		c.dec.Fail("the data holds something of a later format than its own")
	case c.enc.err == nil:
		c.enc.err = fmt.Errorf("format %d cannot store what needs format %d", c.enc.level, level)
	}
}

// Fits reports whether what code encodes can be stored at a level.
func Fits(level Level, code func(*Codec)) bool {
	c := trials.Get().(*Codec)
	defer trials.Put(c)
	*c.enc = Encoder{level: level, buf: c.enc.buf[:0]}
	code(c)
	return c.enc.err == nil
}

// trials holds the Codecs of Fits, which keep their buffers.
var trials = sync.Pool{New: func() any { return new(Encoder).Codec() }}
