package table

import (
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/olddict"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// A Table is the rows of an open period. A hidden row is in neither index.
type Table struct {
	layout *Layout
	epochs *paged.Epochs
	// A row's tag is its place in the index All. With teams, one word beyond
	// the Layout's is its place in ByTeam.
	rows      dict.Dict
	lists     [2]skiplist.List
	texts     paged.Array[string] // parallel to rows, if there are any texts
	textBytes int
}

// New returns an empty Table.
func New(l *Layout, epochs *paged.Epochs) *Table {
	words := l.Width
	if l.Teams {
		words++
	}
	return &Table{
		layout: l,
		epochs: epochs,
		rows:   dict.New(epochs, words),
		lists:  [2]skiplist.List{skiplist.New(epochs), skiplist.New(epochs)},
		texts:  paged.New[string](epochs, len(l.Texts)),
	}
}

// Fork returns a Table to change in place of t, which a snapshot is reading.
// The fork of nil is nil.
func (t *Table) Fork() *Table {
	if t == nil {
		return nil
	}
	fork := *t
	return &fork
}

// Insert adds a row under a name that no row has. Its texts are empty.
func (t *Table) Insert(name []byte, words []int64, hidden bool) Row {
	r := t.rows.Add(name)
	t.fill(r, words)
	if !hidden {
		t.enter(r)
	}
	return r
}

// fill sets up a row that has just been added to the dict.
func (t *Table) fill(r Row, words []int64) {
	copy(t.rows.EditWords(r), words)
	t.owner(All).Placed(r, skiplist.Nowhere)
	if t.layout.Teams {
		t.owner(ByTeam).Placed(r, skiplist.Nowhere)
	}
	if len(t.layout.Texts) > 0 {
		t.texts.Push()
	}
}

// Update replaces a row's words with others that leave it where it is.
func (t *Table) Update(r Row, words []int64) { copy(t.rows.EditWords(r), words) }

// Move replaces a row's words, and moves it to where they place it.
func (t *Table) Move(r Row, words []int64) {
	switch {
	case t.Hidden(r):
		t.Update(r, words)
	case t.layout.Dense == 0 && !t.layout.Teams:
		t.Update(r, words)
		t.lists[All].Move(t.owner(All), t.place(All, r), t.key(All, r), r)
	default:
		t.leave(r)
		t.Update(r, words)
		t.enter(r)
	}
}

// SetTeam changes a row's team, which may be unset.
func (t *Table) SetTeam(r Row, team int64) {
	t.unlink(ByTeam, r)
	t.rows.EditWords(r)[t.layout.Team] = team
	if team != number.Unset && !t.Hidden(r) {
		t.link(ByTeam, r)
	}
}

// SetText sets the text of the field Shape.Texts[i], but not its word.
func (t *Table) SetText(r Row, i int, text string) {
	cell := &t.texts.EditItem(r)[i]
	t.textBytes += len(text) - len(*cell)
	*cell = text
}

// Hidden reports whether a row is hidden.
func (t *Table) Hidden(r Row) bool { return skiplist.Place(t.rows.Tag(r)) == skiplist.Nowhere }

// SetHidden hides or shows a row.
func (t *Table) SetHidden(r Row, hidden bool) {
	switch {
	case hidden == t.Hidden(r):
	case hidden:
		t.leave(r)
	default:
		t.enter(r)
	}
}

// Delete removes a row. Another may have its number afterwards.
func (t *Table) Delete(r Row) {
	t.leave(r)
	if len(t.layout.Texts) > 0 {
		for _, text := range t.texts.Item(r) {
			t.textBytes -= len(text)
		}
		t.texts.Remove(r)
	}
	if !t.rows.Remove(r) {
		return
	}
	for x := range t.lists {
		if p := t.place(Index(x), r); p != skiplist.Nowhere {
			t.lists[x].Renumber(p, r)
		}
	}
}

// Rename gives a row a name that no row has, and unsets its texts.
func (t *Table) Rename(r Row, name []byte) {
	words, hidden := append([]int64(nil), t.Words(r, nil)...), t.Hidden(r)
	t.layout.unsetTexts(words)
	t.Delete(r)
	t.Insert(name, words, hidden)
}

func (l *Layout) unsetTexts(words []int64) {
	for _, field := range l.Texts {
		words[field] = number.Unset
	}
}

// Size returns the number of rows, hidden ones too. That of nil is 0.
func (t *Table) Size() int {
	if t == nil {
		return 0
	}
	return t.rows.Len()
}

// Parts returns the dict and the index All, for prefetching and scanning.
func (t *Table) Parts() (*dict.Dict, *skiplist.List) { return &t.rows, &t.lists[All] }

// Memory returns the bytes that the Table takes. That of nil is 0.
func (t *Table) Memory() int {
	if t == nil {
		return 0
	}
	return int(unsafe.Sizeof(*t)) + t.rows.Memory() + t.lists[All].Memory() + t.lists[ByTeam].Memory() +
		t.texts.Memory() + t.textBytes
}

// Find implements Rows. A nil Table has no rows.
func (t *Table) Find(name []byte) (Row, bool) {
	if t == nil {
		return 0, false
	}
	return t.rows.Find(name)
}

// Name implements Rows.
func (t *Table) Name(r Row) []byte { return t.rows.Name(r) }

// Words implements Rows. It needs no scratch.
func (t *Table) Words(r Row, _ []int64) []int64 { return t.rows.Words(r)[:t.layout.Width] }

// Row returns both a row's Name and its Words.
func (t *Table) Row(r Row) (name []byte, words []int64) {
	name, words = t.rows.Row(r)
	return name, words[:t.layout.Width]
}

// TouchRows prefetches rows that are about to be read.
func (t *Table) TouchRows(rows []Row) { t.rows.TouchRows(rows) }

// Text implements Rows.
func (t *Table) Text(r Row, i int) string { return t.texts.Item(r)[i] }

// Len implements Rows. That of nil is 0.
func (t *Table) Len(x Index) int {
	if t == nil {
		return 0
	}
	return t.lists[x].Len()
}

// Position implements Rows.
func (t *Table) Position(x Index, r Row) (int, bool) {
	p := t.place(x, r)
	if p == skiplist.Nowhere {
		return 0, false
	}
	return t.lists[x].Position(p), true
}

// At returns the row at a position.
func (t *Table) At(x Index, position int) Row { return t.lists[x].At(position) }

// Fill implements Rows.
func (t *Table) Fill(x Index, dst []Row, position int) { t.lists[x].Fill(dst, position) }

// Seek implements Rows. A nil Table has no rows.
func (t *Table) Seek(x Index, p Probe) int {
	if t == nil {
		return 0
	}
	return t.lists[x].Seek(t.layout.probeKey(x, &p), func(r Row) bool {
		return t.layout.ahead(x, t.rows.Words(r), t.rows.Name(r), &p)
	})
}

// Groups implements Rows.
func (t *Table) Groups(x Index, position int) int { return t.lists[x].Marks(position) }
