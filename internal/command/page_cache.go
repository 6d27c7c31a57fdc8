package command

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// Most reads of a ranking ask for its top, and most writes land far below that.
// So the formatted rows at an end of a ranking are kept, and copied into the next
// reply for as long as the index has the same stamp. See BenchmarkTopUnderWrites.
//
// Each Context keeps its own, so readers share nothing. Contexts are few, since
// only a caller that is running commands has one.

const (
	keptPages = 8
	// Fewer rows than leastKeptRows take no longer to format than to look up.
	leastKeptRows = 4
	mostKeptBytes = 16 << 10
)

// A pageKey is all that the bytes of a page depend on.
type pageKey struct {
	stamp    skiplist.Stamp
	from, to int // positions, counted from the stamp's end of the index
	form     pageForm
	resp3    bool
}

// A pageForm is how a page shows its rows: as a board's, or as a sorted set's.
type pageForm struct {
	boardRows           bool
	reverse, withScores bool
}

// worthKeeping reports whether the positions are those of a page that may be kept.
func worthKeeping(from, to int) bool { return to-from >= leastKeptRows && to <= skiplist.StampRows }

// pages holds the latest pages. It refers to no data, so it keeps none alive.
type pages struct {
	keys  [keptPages]pageKey
	bytes [keptPages][]byte
	next  int // the one to replace
}

// writePage writes the page with that key, by calling write unless it is kept.
func (c *Context) writePage(key pageKey, write func()) {
	p := &c.pages
	key.resp3 = c.Out.RESP3
	if i := slices.Index(p.keys[:], key); i >= 0 {
		c.Out.Buffer = append(c.Out.Buffer, p.bytes[i]...)
		return
	}
	mark := c.Out.Mark()
	write()
	// A long read may have sent a part of the page already.
	if c.sink == nil && !c.stopped && c.Out.Mark()-mark <= mostKeptBytes {
		p.keys[p.next], p.bytes[p.next] = key, append(p.bytes[p.next][:0], c.Out.Buffer[mark:]...)
		p.next = (p.next + 1) % keptPages
	}
}
