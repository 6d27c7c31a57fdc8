// Package table holds the rows of one period in their order.
//
// A row is a name, words and texts. The package knows what the words mean only
// as far as a Layout tells it, and each table has its own, so that tables of
// one board need not be in the same order.
//
// Rows is what a period stores. Its rows either hold their names, or have the
// numbers that their names have in a Roster, which all the periods of a board
// share. A Table is Rows together with that Roster.
//
// Open and closed periods are the same structure, and take the same writes.
// Closing only frees the parts of the indexes that make writes quick.
package table

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/sortkey"
)

// Ties says what orders rows that are equal in every term.
type Ties uint8

// The orders among ties. Their values are stored.
const (
	TiesFirst Ties = iota
	TiesLast
	TiesMember
)

// An Index is one of a table's orders: All, or 1 + i for Shape.Groups[i].
type Index int

// All orders the rows that are ranked.
const All Index = 0

// A Group gives a table a further index. That index holds the ranked rows in
// which one word is set, ordered by that word and then as All orders them. So
// the rows with the same value are one run of it.
type Group struct {
	Word int // a field, or OwnWord
	// Named says that the word is the number of a name in a Roster. The table then
	// counts its rows by that number, so that a Census can tell which are in use.
	Named bool
	// Listed says that a named group's names can be visited in order.
	Listed bool
}

// OwnWord is the Group.Word that gives rows a further word, behind all others.
const OwnWord = -1

// A Shape is what a table's owner chooses of its Layout.
type Shape struct {
	Fields int           // the first words of a row
	Texts  []int         // the fields that hold texts; their words are 0 or unset
	Terms  sortkey.Order // over the fields
	Ties   Ties
	Dense  int // the leading terms whose distinct values are counted, if any
	Groups []Group

	// Carry, unless 0, is where among the terms the position in the period
	// before comes.
	Carry int

	HasSpare bool // rows have a further word, which the owner uses as it likes
}

// Words has room for the words of any row.
type Words [68]int64

// A Layout says what the words of a row are, and how rows are ordered.
type Layout struct {
	Shape // with a number in place of OwnWord

	// The words after the fields. Arrival counts the writes before the row
	// reached its values. Previous and Spare are 0 if there is no such word.
	Arrival, Previous, Spare int
	Width                    int

	orders []sortkey.Order // by Index; total, but for names under TiesMember

	// What is stored of a row is its words and then these columns: its place in
	// each index, its slot among the texts, and its slot among the former names.
	textColumn, formerColumn, columns int
}

// NewLayout returns the Layout of a Shape.
func NewLayout(s Shape) *Layout {
	l := &Layout{Shape: s, Width: s.Fields}
	l.Arrival = l.addWord()
	order := slices.Clone(s.Terms)
	if s.Carry > 0 {
		l.Previous = l.addWord()
		order = slices.Insert(order, s.Carry, sortkey.Term{Word: l.Previous, Kind: sortkey.Distinct})
	}
	if s.HasSpare {
		l.Spare = l.addWord()
	}
	if s.Ties != TiesMember {
		order = append(order, sortkey.Term{Word: l.Arrival, Desc: s.Ties == TiesLast})
	}
	l.orders, l.Groups = []sortkey.Order{order}, slices.Clone(s.Groups)
	for i := range l.Groups {
		g := &l.Groups[i]
		if g.Word == OwnWord {
			g.Word = l.addWord()
		}
		l.orders = append(l.orders, slices.Concat(sortkey.Order{{Word: g.Word}}, order))
	}
	l.textColumn = l.Width + len(l.orders)
	l.formerColumn, l.columns = l.textColumn+1, l.textColumn+2
	return l
}

func (l *Layout) addWord() int {
	l.Width++
	return l.Width - 1
}

func (l *Layout) indexes() Index          { return Index(len(l.orders)) }
func (l *Layout) placeColumn(x Index) int { return l.Width + int(x) }

// GroupWord returns the word by which an index other than All groups rows.
func (l *Layout) GroupWord(x Index) int { return l.Groups[x-1].Word }

// GroupKey returns the start of the keys of all the rows that have a word in a group's index.
func GroupKey(word int64) sortkey.Key { return sortkey.Order{{}}.Key([]int64{word}) }

// belongs reports whether an index holds a ranked row that has these words.
func (l *Layout) belongs(x Index, words []int64) bool {
	return x == All || words[l.GroupWord(x)] != number.Unset
}

// leading returns the order of an index up to and including its nth term.
func (l *Layout) leading(x Index, n int) sortkey.Order { return l.orders[x][:min(int(x), 1)+n] }

// Key returns the abbreviation by which an index holds a row.
func (l *Layout) Key(x Index, words []int64, name []byte) uint64 { return l.key(x, words, name).Low() }

func (l *Layout) key(x Index, words []int64, name []byte) sortkey.Key {
	key := l.orders[x].Key(words)
	if l.Ties == TiesMember {
		return key.Then(name)
	}
	return key
}

// sameDenseRank reports whether two rows share a dense rank in an index.
func (l *Layout) sameDenseRank(x Index, a, b []int64) bool {
	return l.leading(x, l.Dense).Compare(a, b) == 0
}
