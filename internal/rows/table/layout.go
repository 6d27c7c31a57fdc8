// Package table holds the rows of one period in their order. A Table is open
// to writes. When its period ends it becomes a Closed, which is packed in the
// background. Both are read through Rows.
//
// A row is a name, words and texts. The package knows what the words mean only
// as far as a Layout tells it, and each table has its own, so that tables of
// one board need not be in the same order.
package table

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/sortkey"
)

// Ties says what orders rows that are equal in every term.
type Ties uint8

// The orders among ties.
const (
	TiesFirst Ties = iota
	TiesLast
	TiesMember
)

// An Index is one of a table's two orders.
type Index uint8

const (
	// All orders the rows that are not hidden.
	All Index = iota
	// ByTeam orders those of them that have a team: by team, then as All does.
	ByTeam
)

// A Shape is what a table's owner chooses of its Layout.
type Shape struct {
	Fields int           // the first words of a row
	Texts  []int         // the fields that hold texts; their words are 0 or unset
	Terms  sortkey.Order // over the fields
	Ties   Ties
	Dense  int  // the leading terms whose distinct values are counted, if any
	Teams  bool // rows have a team, and the table has the index ByTeam

	// Carry, unless 0, is where among the terms the position in the period
	// before comes.
	Carry int
}

// A Layout says what the words of a row are, and how rows are ordered.
type Layout struct {
	Shape
	// The words after the fields. Arrival counts the writes before the row
	// reached its values. The other two are 0 if there is no such word.
	Arrival, Previous, Team int
	Width                   int

	orders [2]sortkey.Order // total, but for names under TiesMember
}

// NewLayout returns the Layout of a Shape.
func NewLayout(s Shape) *Layout {
	l := &Layout{Shape: s, Arrival: s.Fields, Width: s.Fields + 1}
	order := slices.Clone(s.Terms)
	if s.Carry > 0 {
		l.Previous = l.Width
		l.Width++
		order = slices.Insert(order, s.Carry, sortkey.Term{Word: l.Previous, Kind: sortkey.Distinct})
	}
	if s.Ties != TiesMember {
		order = append(order, sortkey.Term{Word: l.Arrival, Desc: s.Ties == TiesLast})
	}
	l.orders[All] = order
	if s.Teams {
		l.Team = l.Width
		l.Width++
		l.orders[ByTeam] = slices.Concat(sortkey.Order{{Word: l.Team}}, order)
	}
	return l
}

// Leading returns the order of an index up to and including its nth term.
func (l *Layout) Leading(x Index, n int) sortkey.Order { return l.orders[x][:int(x)+n] }

// Key returns the abbreviation by which the index All holds a row.
func (l *Layout) Key(words []int64, name []byte) uint64 { return l.key(All, words, name).Low() }

func (l *Layout) key(x Index, words []int64, name []byte) sortkey.Key {
	key := l.orders[x].Key(words)
	if l.Ties == TiesMember {
		return key.Then(name)
	}
	return key
}

func (l *Layout) inTeam(words []int64) bool { return l.Teams && words[l.Team] != number.Unset }

// sameGroup reports whether two rows share a dense rank.
func (l *Layout) sameGroup(x Index, a, b []int64) bool {
	return l.Leading(x, l.Dense).Compare(a, b) == 0
}

// carryOver turns a row's words into those with which it starts the next period.
func (l *Layout) carryOver(words []int64, position int64) {
	for _, t := range l.Terms[1:l.Carry] {
		words[t.Word] = number.Unset
		if t.Kind == sortkey.Ratio {
			words[t.Divisor] = number.Unset
		}
	}
	words[l.Terms[0].Word], words[l.Previous] = 0, position
}
