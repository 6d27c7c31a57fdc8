package command

import (
	"fmt"
	"math"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

const (
	errCountRange     = Error("ERR value is out of range, value must between -9223372036854775807 and 9223372036854775807")
	errPairCountRange = Error("ERR value is out of range")
)

// mostRepeats bounds a negative count. Only that lets a reply outgrow the data.
const mostRepeats = 1 << 20

var errTooManyRepeats = fmt.Errorf("value is out of range, a negative count may ask for at most %d elements", mostRepeats)

// A sample is what ZRANDMEMBER or HRANDFIELD asks for.
type sample struct {
	single bool  // one name, and not in an array
	count  int64 // negative if an entry may come more than once
	pairs  bool
}

func parseSample(args [][]byte, pairsKeyword string) (s sample, err error) {
	if len(args) == 2 {
		return sample{single: true}, nil
	}
	s.pairs = len(args) == 4 && Is(args[3], pairsKeyword)
	s.count, err = ParseInt(args[2])
	switch {
	case err != nil:
		return s, err
	case s.count == math.MinInt64:
		return s, errCountRange
	case len(args) > 3 && !s.pairs:
		return s, ErrSyntax
	case s.pairs && max(s.count, -s.count) > math.MaxInt64/2:
		return s, errPairCountRange
	}
	return s, nil
}

// reply draws from n entries, and has write lay out each by its index.
func (s sample) reply(c *Context, n int, write func(i int, layout entryLayout)) error {
	switch {
	case s.single && n == 0:
		c.Out.Null()
	case s.single:
		write(c.intN(n), namesOnly)
	case s.count >= 0 || n == 0:
		count := int(min(max(s.count, 0), int64(n)))
		if c.long(count) || !c.reserve(count*bytesPerDraw) {
			return nil
		}
		layout := c.startEntries(count, s.pairs)
		for chosen := c.distinct(n, count); len(chosen) > 0 && !c.full(); chosen = chosen[1:] {
			write(chosen[0], layout)
		}
	case -s.count > mostRepeats:
		return errTooManyRepeats
	case !c.long(int(-s.count)):
		layout := c.startEntries(int(-s.count), s.pairs)
		for left := -s.count; left > 0 && !c.full(); left-- {
			write(c.intN(n), layout)
		}
	}
	return nil
}

// bytesPerDraw is about what distinct takes for each number that it draws.
const bytesPerDraw = 40

// distinct draws count different numbers below n in O(count): it is the start
// of a Fisher–Yates shuffle that stores only the places it has disturbed.
func (c *Context) distinct(n, count int) []int {
	if count > n/4 {
		all := make([]int, n)
		for i := range all {
			j := c.intN(i + 1)
			all[i], all[j] = all[j], i
		}
		return all[:count]
	}
	chosen, offsets := make([]int, count), make(map[int]int, count)
	for i := range chosen {
		j := i + c.intN(n-i)
		chosen[i], offsets[j] = j+offsets[j], i+offsets[i]-j
	}
	return chosen
}

func zrandmember(c *Context, space *state.Space, args [][]byte) error {
	s, err := parseSample(args, "withscores")
	if err != nil {
		return err
	}
	set, err := space.Sorted(args[1])
	if err != nil {
		return err
	}
	var entry [1]zset.Entry
	return s.reply(c, set.Len(), func(i int, layout entryLayout) {
		c.sortedEntries(set.Range(entry[:0], i, i+1), layout)
	})
}

func hrandfield(c *Context, space *state.Space, args [][]byte) error {
	s, err := parseSample(args, "withvalues")
	if err != nil {
		return err
	}
	h, err := readHash(space, args[1])
	if err != nil {
		return err
	}
	return s.reply(c, h.Len(), func(i int, layout entryLayout) {
		if layout == nestedPairs {
			c.Out.Array(2)
		}
		entry := h.At(i)
		c.Out.Bulk(entry.Name)
		if layout != namesOnly {
			c.Out.Bulk(entry.Value)
		}
	})
}
