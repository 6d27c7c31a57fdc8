package board

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A Row is a row as a read shows it. A rank of 0 is no rank.
type Row struct {
	Rank     int
	Member   []byte
	Team     []byte // given WithTeam; nil if it has none
	Previous int    // given WithPrevious

	schema *schema
	words  []int64
	texts  []string
}

// Fields returns the row's fields. They never change.
func (r *Row) Fields() []boarddef.Field { return r.schema.fields }

// Value returns the value of field i, and whether it is set. If its type is
// TEXT, Text has the rest.
func (r *Row) Value(i int) (v number.Value, set bool) {
	return number.Value{Word: r.words[i], Type: r.schema.fields[i].Type}, r.words[i] != number.Unset
}

// Ints returns the words of all the values if every field is INT, or else nil.
func (r *Row) Ints() []int64 {
	if !r.schema.allInts {
		return nil
	}
	return r.words[:len(r.schema.fields)]
}

// Text returns the value of field i, whose type is TEXT.
func (r *Row) Text(i int) string { return r.texts[slices.Index(r.schema.Texts, i)] }

func (r *Row) loadTexts(rows table.Rows, row table.Row) {
	r.texts = r.texts[:0]
	for i := range r.schema.Texts {
		r.texts = append(r.texts, rows.Text(row, i))
	}
}

// copyOf gives r the values of a row, in memory of its own.
func (r *Row) copyOf(s *schema, t *table.Table, row table.Row) {
	r.schema, r.words = s, append(r.words[:0], t.Words(row, nil)[:s.Fields]...)
	r.loadTexts(t, row)
}

// rankAt returns the rank, in the whole of an index, of the row at a position.
func (s *schema) rankAt(rows table.Rows, x table.Index, position int, words []int64) int {
	switch s.ranks {
	case boarddef.RanksShared:
		return rows.Seek(x, table.Probe{Words: words, Terms: s.rankTerms}) + 1
	case boarddef.RanksDense:
		return rows.Groups(x, position)
	}
	return position + 1
}

// rankOf returns the rank of a row of an open period, or 0 if it is hidden.
func (s *schema) rankOf(t *table.Table, r table.Row) int {
	position, ok := t.Position(table.All, r)
	if !ok {
		return 0
	}
	return s.rankAt(t, table.All, position, t.Words(r, nil))
}
