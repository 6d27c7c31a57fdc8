package board

import (
	"bytes"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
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
	texts  [][]byte // by field; each keeps its memory for the next row
}

// Fields returns the row's fields. They never change.
func (r *Row) Fields() []boarddef.Field { return r.schema.fields }

// Value returns the value of field i, and whether it is set. If its type is
// TEXT, only Text has the value.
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

// Text returns the value of field i, whose type is TEXT. It is valid as long as r is.
func (r *Row) Text(i int) []byte { return r.texts[i] }

func (r *Row) makeRoomForTexts() {
	r.texts = slices.Grow(r.texts[:0], len(r.schema.fields))[:len(r.schema.fields)]
}

func (r *Row) loadTexts(t *table.Table, row table.Row) {
	r.makeRoomForTexts()
	for _, field := range r.schema.textFields {
		r.texts[field] = r.schema.appendText(r.texts[field][:0], t, row, field)
	}
}

// appendText appends the value that a row of t has in a TEXT field.
func (s *rowSchema) appendText(dst []byte, t *table.Table, r table.Row, field int) []byte {
	if !s.fields[field].Group {
		return append(dst, t.Text(r, slices.Index(s.Texts, field))...)
	}
	name := t.Word(r, field)
	if name == number.Unset {
		return dst
	}
	var buf dict.NameBuffer
	return append(dst, t.GroupNames.Name(table.Row(name), &buf)...)
}

// set gives r the values of a row of t that has these words, in memory of its own.
// They include no group's number, which differs from node to node.
func (r *Row) set(s *rowSchema, words []int64, t *table.Table, row table.Row) {
	r.schema, r.words = s, append(r.words[:0], words[:s.Fields]...)
	r.loadTexts(t, row)
	for _, field := range s.textFields {
		r.words[field] = min(r.words[field], 0)
	}
}

// setTexts gives r one text for each TEXT field, and reports whether they and its
// words are as many as its schema has.
func (r *Row) setTexts(texts [][]byte) bool {
	if len(r.words) != len(r.schema.fields) || len(texts) != len(r.schema.textFields) {
		return false
	}
	r.makeRoomForTexts()
	for i, field := range r.schema.textFields {
		r.texts[field] = bytes.Clone(texts[i])
	}
	return true
}
