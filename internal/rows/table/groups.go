package table

import (
	"sort"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// The index of a named group is in the order of the names' numbers, which means
// nothing to a reader. So a Listed group also has a directory: Rows of its own, with
// one row for each name that the index has, in the order of the names. The row's
// word counts the index's rows with that name.
var directoryLayout = NewLayout(Shape{Fields: 1, Ties: TiesMember})

// A groupIndex is an index other than All.
type groupIndex struct {
	index
	directory *Rows // nil until a Listed group has a row
}

func (t *Table) directory(x Index) Table {
	return Table{Rows: t.extra.groups[x-1].directory, Roster: t.GroupNames}
}

func (t *Table) countGroups(words []int64, change int64) {
	for _, g := range t.layout.Groups {
		t.countGroup(g, words, change)
	}
}

// countGroup changes the count of the rows that share a row's word for a named group.
func (t *Table) countGroup(g Group, words []int64, change int64) {
	if !g.Named || words[g.Word] == number.Unset {
		return
	}
	sizes, n := &t.extra.groupSizes, Row(words[g.Word])
	if !sizes.contains(n) {
		sizes.add(t.epochs, n, 1)
	}
	page, i := sizes.edit(t.epochs, n)
	if size := page.Word(i, 0) + change; size > 0 {
		page.SetWord(t.epochs, i, 0, size)
	} else {
		sizes.remove(t.epochs, n)
		t.GroupNames.Doubt(1)
	}
}

// NamedGroups returns how many different numbers the words of named groups hold.
func (t *Rows) NamedGroups() int {
	if t == nil || t.extra == nil {
		return 0
	}
	return t.extra.groupSizes.n
}

// countListed must follow when a row with these words joins an index, or leaves it.
func (t *Table) countListed(x Index, words []int64, change int64) {
	if x == All || !t.layout.Groups[x-1].Listed {
		return
	}
	g := &t.extra.groups[x-1]
	if g.directory == nil {
		g.directory = NewNumbered(directoryLayout, t.epochs)
	}
	g.directory = g.directory.Own()
	switch name := Row(words[t.layout.GroupWord(x)]); {
	case !g.directory.Has(name):
		new(t.directory(x)).Insert(&Member{Number: name}, []int64{change, 0}, true)
	case g.directory.Word(name, 0) == -change:
		new(t.directory(x)).Delete(name)
	default:
		g.directory.setWord(name, 0, g.directory.Word(name, 0)+change)
	}
}

// GroupStart returns the position in an index at which the rows with a word begin.
func (t *Table) GroupStart(x Index, word int64) int { return t.seekGroup(x, word, false) }

// GroupStartOf is GroupStart for the word that a row has.
func (t *Table) GroupStartOf(x Index, r Row) int {
	column := t.layout.GroupWord(x)
	word, p := t.Word(r, column), t.place(x, r)
	if p == skiplist.Nowhere {
		return t.GroupStart(x, word)
	}
	return t.index(x).list.SeekNear(p, GroupKey(word).Low(), func(other Row) bool { return t.Word(other, column) < word })
}

// GroupEnd returns the position behind the last of those rows.
func (t *Table) GroupEnd(x Index, word int64) int { return t.seekGroup(x, word, true) }

func (t *Table) seekGroup(x Index, word int64, after bool) int {
	if t.Rows == nil {
		return 0
	}
	ahead := func(r Row) bool {
		other := t.Word(r, t.layout.GroupWord(x))
		return other < word || after && other == word
	}
	in := t.index(x)
	switch key := GroupKey(word); {
	case in.list == nil:
		return sort.Search(len(in.few), func(i int) bool { return !ahead(in.few[i]) })
	case after:
		return in.list.Seek(key.High(), ahead)
	default:
		return in.list.Seek(key.Low(), ahead)
	}
}

// EachGroup visits the groups of an index whose words are greater than after, in
// the order of their words. The lowest word is number.Unset.
func (t *Table) EachGroup(x Index, after int64, visit func(word int64, rows int) (more bool)) {
	from := 0
	if after != number.Unset {
		from = t.GroupEnd(x, after)
	}
	for from < t.Len(x) {
		word := t.Word(t.At(x, from), t.layout.GroupWord(x))
		to := t.GroupEnd(x, word)
		if !visit(word, to-from) {
			return
		}
		from = to
	}
}

// EachListedGroup visits the groups of a Listed index in the order of their names.
// Unless after is nil, they are those whose names are greater than it.
func (t *Table) EachListedGroup(x Index, after []byte, visit func(name []byte, rows int) (more bool)) {
	if t.Rows == nil {
		return
	}
	d, from := t.directory(x), 0
	if after != nil {
		from = d.Seek(All, Probe{Terms: Whole, Name: after, After: true})
	}
	var buf dict.NameBuffer
	for position := from; position < d.Len(All); position++ {
		if r := d.At(All, position); !visit(d.Name(r, &buf), int(d.Word(r, 0))) {
			return
		}
	}
}
