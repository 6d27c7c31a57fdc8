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

	schema *rowSchema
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

func (r *Row) loadTexts(rows *table.Rows, row table.Row) {
	r.texts = r.texts[:0]
	for i := range r.schema.Texts {
		r.texts = append(r.texts, rows.Text(row, i))
	}
}

// set gives r the values of a row that has these words, in memory of its own.
func (r *Row) set(s *rowSchema, words []int64, rows *table.Rows, row table.Row) {
	r.schema, r.words = s, append(r.words[:0], words[:s.Fields]...)
	r.loadTexts(rows, row)
}
