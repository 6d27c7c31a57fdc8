package command

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// rangeStep is how many entries a range fetches at a time, which bounds the
// Context's list of them.
const rangeStep = 256

// replyRange writes the entries at the positions from up to but excluding to.
func (c *Context) replyRange(set zset.Reader, from, to int, reverse, withScores bool) {
	layout := c.startEntries(to-from, withScores)
	for from < to && !c.full() {
		n := min(rangeStep, to-from)
		if reverse {
			to -= n
			c.entries = set.Range(c.entries[:0], to, to+n)
			slices.Reverse(c.entries)
		} else {
			c.entries = set.Range(c.entries[:0], from, from+n)
			from += n
		}
		c.sortedEntries(c.entries, layout)
		for i := range c.entries {
			c.entries[i].Member = nil // or the Context would keep a deleted set's pages
		}
	}
}

// An entryLayout is how an array holds names and their scores or values.
type entryLayout uint8

const (
	namesOnly   entryLayout = iota
	flatPairs               // each name, followed by what it has
	nestedPairs             // an array for each pair
)

// startEntries starts an array of n names or pairs, laid out as is usual in the
// protocol in use.
func (c *Context) startEntries(n int, pairs bool) entryLayout {
	layout := namesOnly
	switch {
	case pairs && c.Out.RESP3:
		layout = nestedPairs
	case pairs:
		layout, n = flatPairs, 2*n
	}
	c.Out.Array(n)
	return layout
}

func (c *Context) sortedEntries(entries []zset.Entry, layout entryLayout) {
	for i := 0; i < len(entries) && !c.full(); i++ {
		if layout == nestedPairs {
			c.Out.Array(2)
		}
		if layout == namesOnly {
			c.Out.Bulk(entries[i].Member)
		} else {
			c.Out.Scored(entries[i].Member, entries[i].Score)
		}
	}
}
