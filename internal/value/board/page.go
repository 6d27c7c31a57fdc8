package board

import (
	"encoding/base64"
	"sort"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// NoCursor starts a walk by pages, and ends it.
const NoCursor = "0"

// A cursor is the last row of a page, as far as its place in the order goes.
type cursor struct {
	period periodRef
	teams  bool
	words  []int64
	member []byte
	// origin marks the place in a closed period, where names do not: an alias
	// keeps the place of the name that it replaced. In an open one it is -1.
	origin int
}

func (k *cursor) code(c *wire.Codec) {
	wire.Int(c, &k.period.series)
	wire.Int(c, &k.period.n)
	c.Bool(&k.teams)
	wire.List(c, &k.words, wire.Int[int64])
	c.Bytes(&k.member)
	wire.Int(c, &k.origin)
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
	k := cursor{v.period, q.Teams, last.words, last.Member, v.origin(to - 1)}
	return from, to, base64.RawURLEncoding.EncodeToString(wire.Append(nil, k.code)), nil
}

func (v *View) resume(b *Board, q *Query, text []byte) (position int, err error) {
	if err := b.checkQuery(q); err != nil {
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
		return 0, fault.ErrNoPeriod
	}
	v.open(b, k.period, q)
	if len(k.words) != v.schema.Width || v.index == table.ByTeam && k.words[v.schema.Team] != v.team {
		return 0, errCursor(text)
	}
	if k.origin >= 0 {
		return sort.Search(v.Len(), func(position int) bool { return v.origin(position) > k.origin }), nil
	}
	// The period may have closed since, so a row that has not moved is a surer
	// mark than its name.
	if r, at, ok := v.locate(k.member); ok && at >= 0 && v.rows.Words(r, v.scratch[:])[v.schema.Arrival] == k.words[v.schema.Arrival] {
		return at + 1 - v.from, nil
	}
	return max(0, v.rows.Seek(v.index, table.Probe{Words: k.words, Terms: table.Whole, Name: k.member, After: true})-v.from), nil
}

// origin returns where the row at a position stood among all members when the
// period ended, or -1 if the view is not of a closed period's members.
func (v *View) origin(position int) int {
	s := &v.board.series[v.period.series]
	i, closed := s.search(v.period.n)
	if !closed || v.schema != v.board.members {
		return -1
	}
	v.rows.Fill(v.index, v.chunk[:1], v.from+position)
	position, _ = v.rows.Position(table.All, v.chunk[0])
	return s.closed[i].members.Origin(position)
}
