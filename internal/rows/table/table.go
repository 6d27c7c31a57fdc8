package table

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
)

// A Table is Rows with the Roster that has their names, if they are numbered.
// Rows do not point to their Roster, so that freezing a board copies nothing for
// each of its periods.
//
// The methods that write need Rows that Own has returned.
type Table struct {
	*Rows
	Roster     *Roster
	GroupNames *Roster // of the named groups

	writing Index  // the index that is asking; see owner
	loaded  uint64 // keeps the compiler from dropping a prefetch
}

// names returns the Dict in which a Row is the ID of its name.
func (t *Table) names() *dict.Dict {
	if t.named != nil {
		return t.named
	}
	return &t.Roster.names
}

// Lookup returns the row with a name.
func (t *Table) Lookup(name []byte) (Row, bool) {
	if t.Rows == nil {
		return 0, false
	}
	r, ok := t.names().Find(name)
	return r, ok && (t.named != nil || t.numbered.contains(r))
}

// Name returns a row's name, as dict.Dict.Name does.
func (t *Table) Name(r Row, buf *dict.NameBuffer) []byte { return t.names().Name(r, buf) }

// Scan visits rows, unranked ones too, as dict.Dict.Scan does. In numbered Rows it
// looks at about count names, of which fewer may have a row.
func (t *Table) Scan(cursor uint64, count int, visit func(Row)) (next uint64) {
	if cursor == 0 && count >= t.Size() || t.Rows == nil {
		for r := range t.Each {
			visit(r)
		}
		return 0
	}
	return t.names().Scan(cursor, count, func(r Row) {
		if t.named != nil || t.numbered.contains(r) {
			visit(r)
		}
	})
}

// Insert adds a row for a member that has none, and gives the member a number if
// it needs one. The row's texts are empty.
func (t *Table) Insert(m *Member, words []int64, ranked bool) Row {
	var r Row
	if t.named != nil {
		r = t.named.AddHashed(m.Name, m.Hash)
	} else {
		t.Roster.Add(m)
		r = m.Number
		t.numbered.add(t.epochs, r, t.layout.columns)
	}
	t.setWords(r, words)
	t.countGroups(words, 1)
	if ranked {
		t.enter(r, words)
	}
	return r
}

// Update replaces a row's words, which are old, and moves the row to where the new
// ones place it in each index.
func (t *Table) Update(r Row, old, words []int64) {
	t.setWords(r, words)
	moves := t.layout.orders[All].Compare(old, words) != 0
	if moves {
		t.move(All, r, words)
	} else {
		t.rewritten(r)
	}
	for x := All + 1; x < t.layout.indexes(); x++ {
		g := t.layout.Groups[x-1]
		switch {
		case old[g.Word] != words[g.Word]:
			t.countGroup(g, old, -1)
			t.countGroup(g, words, 1)
			t.leave(x, r, old)
			if t.Ranked(r) {
				t.join(x, r, words)
			}
		case moves:
			t.move(x, r, words)
		}
	}
}

// SetWord is Update for one word.
func (t *Table) SetWord(r Row, i int, word int64) {
	var old, words Words
	t.Words(r, &old)
	words = old
	words[i] = word
	t.Update(r, old[:t.layout.Width], words[:t.layout.Width])
}

// SetRanked puts a row into the indexes, or takes it out of them.
func (t *Table) SetRanked(r Row, ranked bool) {
	if ranked == t.Ranked(r) {
		return
	}
	var room Words
	words := t.Words(r, &room)
	if ranked {
		t.enter(r, words)
		return
	}
	for x := range t.layout.indexes() {
		t.leave(x, r, words)
	}
}

// enter puts a row into the indexes in which it belongs.
func (t *Table) enter(r Row, words []int64) {
	for x := range t.layout.indexes() {
		t.join(x, r, words)
	}
}

// join puts a row into one index, if it belongs there.
func (t *Table) join(x Index, r Row, words []int64) {
	if t.layout.belongs(x, words) {
		t.link(x, r, words)
		t.countListed(x, words, 1)
	}
}

// leave takes a row out of one index, if it has joined it with these words.
func (t *Table) leave(x Index, r Row, words []int64) {
	if t.unlink(x, r) {
		t.countListed(x, words, -1)
	}
}

// Delete removes a row. In named Rows another may have its number afterwards.
func (t *Table) Delete(r Row) {
	t.SetRanked(r, false)
	if x := t.extra; x != nil {
		var room Words
		t.countGroups(t.Words(r, &room), -1)
		x.texts.clear(t.Rows, r)
		x.formerNames.clear(t.Rows, r)
	}
	if t.named == nil {
		t.numbered.remove(t.epochs, r)
		t.Roster.Doubt(1)
	} else if t.named.Remove(r) {
		t.renumbered(Row(t.named.Len()), r)
	}
}

// renumbered tells all that refers to a row that it has another number.
func (t *Table) renumbered(from, to Row) {
	for x := range t.layout.indexes() {
		t.renumber(x, from, to)
	}
	if x := t.extra; x != nil {
		x.texts.renumbered(t.Rows, to)
		x.formerNames.renumbered(t.Rows, to)
	}
}

// Renamed makes a row go by another name, which no row has, and unsets its texts.
// Numbered Rows have the name from their Roster, which must have been told. The
// row moves to where its new name places it, unless KeepOrder has been called for it.
func (t *Table) Renamed(r Row, name []byte) {
	if t.named != nil {
		t.named.Rename(r, name)
	}
	t.unsetTexts(r)
	if t.layout.Ties == TiesMember && t.formerName(r) == "" && t.Ranked(r) {
		t.SetRanked(r, false)
		t.SetRanked(r, true)
	}
	t.rewritten(r)
}
