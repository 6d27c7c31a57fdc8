package board

import (
	"encoding/base64"
	"math"
	"sort"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// NoCursor starts a walk by pages, and ends it.
const NoCursor = "0"

// A cursor is the last row of a page, as far as its place in the order goes.
type cursor struct {
	period periodRef
	teams  bool
	// words has the query's mark in place of the words of teams and groups, whose
	// numbers differ between nodes.
	words  []int64
	member []byte
	// origin marks the place where names do not: in a closed period under TIES MEMBER,
	// an alias keeps the place of the name that it replaced. Elsewhere it is -1.
	origin int
}

func (k *cursor) code(c *wire.Codec) {
	wire.Int(c, &k.period.kind)
	wire.Int(c, &k.period.n)
	c.Bool(&k.teams)
	wire.List(c, &k.words, wire.Int[int64])
	c.Bytes(&k.member)
	wire.Int(c, &k.origin)
}

// mark stands in a cursor for the view's team or group. It is negative. The first
// release put a number of 0 or more there, which is taken on trust.
func (v *View) mark() int64 {
	if v.schema.Groups[v.index-1].Named {
		return -1 - stableHash(v.board.groups.Name(table.Row(v.group), nil))
	}
	return -1 - v.group&math.MaxUint32
}

const maxCursor = 2 * MaxName

func errCursor(text []byte) error {
	return fault.Invalid("cursor " + fault.Quote(text) + " is not from this view of this board: start with 0")
}

// OpenPage opens the view that q chooses, in the period in which the walk
// began. It returns the positions of the count rows after a cursor, and the
// cursor of the next page.
func (v *View) OpenPage(b *Board, q Query, after []byte, count int) (from, to int, next string, err error) {
	if string(after) == NoCursor {
		err = v.Open(b, q)
	} else {
		from, err = v.resume(b, &q, after)
	}
	if err != nil {
		return 0, 0, "", err
	}
	from, to = v.Top(count, from)
	if to == v.Len() {
		return from, to, NoCursor, nil
	}
	last := v.At(to - 1)
	k := cursor{v.period, q.Teams, last.words, last.Member, -1}
	for _, g := range v.schema.Groups {
		k.words[g.Word] = number.Unset
	}
	if v.index != table.All {
		k.words[v.schema.GroupWord(v.index)] = v.mark()
	}
	if v.schema.Ties == table.TiesMember && !q.Teams && !b.isOpen(v.period) {
		k.origin = v.origin(to - 1)
	}
	return from, to, base64.RawURLEncoding.EncodeToString(wire.Append(nil, k.code)), nil
}

func (v *View) resume(b *Board, q *Query, text []byte) (position int, err error) {
	g, err := b.checkQuery(q)
	if err != nil {
		return 0, err
	}
	if len(text) > maxCursor {
		return 0, errCursor(text)
	}
	var k cursor
	data, err := base64.RawURLEncoding.AppendDecode(nil, text)
	if err != nil || wire.Parse(data, k.code) != nil || k.teams != q.Teams {
		return 0, errCursor(text)
	}
	if !b.keeps(k.period) {
		return 0, errNoPeriod("the period in which the walk began is no longer kept")
	}
	v.open(b, k.period, q, g)
	if len(k.words) != v.schema.Width {
		return 0, errCursor(text)
	}
	if v.index != table.All {
		word := &k.words[v.schema.GroupWord(v.index)]
		if *word < 0 && *word != v.mark() {
			return 0, errCursor(text)
		}
		*word = v.group
	}
	return v.after(&k), nil
}

// after returns the position that follows a cursor's row.
func (v *View) after(k *cursor) int {
	if k.origin >= 0 {
		return sort.Search(v.Len(), func(position int) bool { return v.origin(position) > k.origin })
	}
	// The period may have closed since, so a row that has not moved is a surer
	// mark than its name.
	if position, ok := v.Position(k.member); ok {
		words := v.At(position).words
		if words[v.schema.Arrival] == k.words[v.schema.Arrival] && v.schema.Terms.Compare(words, k.words) == 0 {
			return position + 1
		}
	}
	return v.table.Seek(v.index, table.Probe{Words: k.words, Terms: table.Whole, Name: k.member, After: true}) - v.from
}

// origin returns where the row at a position stood among all members when the
// period ended.
func (v *View) origin(position int) int {
	position, _ = v.table.Position(table.All, v.table.At(v.index, v.from+position))
	return v.table.Origin(position)
}
