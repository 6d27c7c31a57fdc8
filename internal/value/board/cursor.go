package board

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/sortkey"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A cursor is the last row of a page, as far as its place in the order goes. It outlasts
// a change of the board's definition that leaves that order alone.
type cursor struct {
	period periodRef
	teams  bool
	// words are those of the row that placingWords lists.
	words  []int64
	member []byte
	// origin marks the place where names do not: in a final period under TIES MEMBER,
	// an alias keeps the place of the name that it replaced. Elsewhere it is -1.
	// An amendment changes origins, so one holds only while its period's reorderings stay the same.
	origin      int
	reorderings uint32

	// A cursor of the first release is not portable. It has all the words of the row,
	// its kind of period is an index, and its team is taken on trust.
	portable           bool
	kind, group, order int64 // hashes of the kind of period, of the team or group, and of what orders the rows
}

const (
	tagPortable          = 1
	tagCursorReorderings = 2
	maxCursor            = 2 * MaxName
)

func (k *cursor) code(c *wire.Codec) {
	wire.Int(c, &k.period.kind)
	wire.Int(c, &k.period.n)
	c.Bool(&k.teams)
	wire.List(c, &k.words, wire.Int[int64])
	c.Bytes(&k.member)
	wire.Int(c, &k.origin)
	c.Flag(tagPortable, &k.portable)
	if k.portable {
		wire.Int(c, &k.kind)
		wire.Int(c, &k.group)
		wire.Int(c, &k.order)
	}
	if c.Option(tagCursorReorderings, k.reorderings != 0) {
		wire.Int(c, &k.reorderings)
	}
}

func (k *cursor) String() string {
	return base64.RawURLEncoding.EncodeToString(wire.Append(nil, k.code))
}

func errCursor(text []byte) error {
	return fault.Invalid("cursor " + fault.Quote(text) + " is not from this view of this board: start with 0")
}

// parseCursor reads a cursor, and finds its kind of period among the board's.
func (b *Board) parseCursor(text []byte) (k cursor, err error) {
	if len(text) > maxCursor && !b.schema.def.ZSet {
		return k, errCursor(text)
	}
	data, err := base64.RawURLEncoding.AppendDecode(nil, text)
	if err != nil || wire.Parse(data, k.code) != nil {
		return k, errCursor(text)
	}
	if k.portable {
		k.period.kind = slices.IndexFunc(b.schema.def.Periods, func(kind period.Kind) bool { return hashOfKind(kind) == k.kind })
	}
	return k, nil
}

func hashOfKind(kind period.Kind) int64 {
	return stableHash([]byte(strings.Join(kind.Arguments(), " ")))
}

// placingWords returns which words of a row give it its place.
func (s *rowSchema) placingWords() []int {
	words := []int{s.Arrival}
	if s.Carry > 0 {
		words = append(words, s.Previous)
	}
	for _, t := range s.Terms {
		words = append(words, t.Word)
		if t.Kind == sortkey.Ratio {
			words = append(words, t.Divisor)
		}
	}
	return words
}

// hashOfGroup stands in a cursor for the team or group that a query names, or is -1.
// It goes by names, since their numbers differ between nodes.
func hashOfGroup(q *Query, g group) int64 {
	switch {
	case q.Team != nil:
		return stableHash(q.Team)
	case g.field == nil:
		return -1
	case g.field.Type == number.Text:
		return stableHash(slices.Concat([]byte(g.field.Name+" "), q.Value))
	}
	return stableHash([]byte(spell("WHERE", g.field, g.word, nil)))
}

// cursorAt returns the cursor for the row at a position, with no origin.
func (v *View) cursorAt(position int, q *Query, g group) cursor {
	v.At(position)
	k := cursor{period: v.period, teams: q.Teams, member: v.row.Member, origin: -1, portable: true}
	k.kind, k.group, k.order = hashOfKind(v.board.schema.def.Periods[v.period.kind]), hashOfGroup(q, g), v.rules.order
	for _, word := range v.schema.placingWords() {
		k.words = append(k.words, v.row.words[word])
	}
	return k
}

// restoreWords makes a cursor's words those of a row of the view, and reports whether it could.
func (v *View) restoreWords(k *cursor) bool {
	s := v.schema
	if k.portable {
		placing, words := s.placingWords(), make([]int64, s.Width)
		if len(k.words) != len(placing) {
			return false
		}
		for i, word := range placing {
			words[word] = k.words[i]
		}
		k.words = words
	}
	if len(k.words) != s.Width {
		return false
	}
	if v.index != table.All {
		k.words[s.GroupWord(v.index)] = v.group
	}
	return true
}
