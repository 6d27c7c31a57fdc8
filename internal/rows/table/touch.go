package table

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// The methods here let a caller with many operations overlap their cache misses,
// as those of package dict do. They return what they loaded only so that the
// compiler keeps the load.

// Names returns the Dict in which a lookup in t starts, or nil if there is none.
func (t *Table) Names() *dict.Dict {
	switch {
	case t.Rows != nil:
		return t.names()
	case t.Roster != nil:
		return &t.Roster.names
	}
	return nil
}

// List returns the List of an index, or nil if it has few rows.
func (t *Rows) List(x Index) *skiplist.List {
	if t == nil {
		return nil
	}
	return t.index(x).list
}

// Has reports whether there is a row for an ID in Names.
func (t *Rows) Has(r Row) bool { return t.named != nil || t.numbered.contains(r) }

// Place returns where in the List of an index a row is, or skiplist.Nowhere.
func (t *Rows) Place(x Index, r Row) skiplist.Place { return t.place(x, r) }

// TouchRow loads a row's words.
func (t *Rows) TouchRow(r Row) uint64 {
	if t.named != nil {
		return t.named.TouchRow(r)
	}
	page, i := t.numbered.at(r)
	return page.Touch(i)
}

// TouchRows loads the names and words of rows that are about to be read.
//
//go:noinline
func (t *Table) TouchRows(rows []Row) (loaded uint64) {
	if t.named == nil {
		for _, r := range rows {
			loaded += t.TouchRow(r)
		}
	}
	return loaded + t.names().TouchRows(rows)
}
