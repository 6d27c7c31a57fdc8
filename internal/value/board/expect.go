package board

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// An Expectation is an EXPECT clause, as it was given.
type Expectation struct{ Field, Value []byte }

// An expected is an Expectation that has been checked against a schema.
type expected struct {
	field int
	word  int64
	text  []byte // as it was given
}

// resolveExpectations checks expectations, and appends them to room.
func (s *schema) resolveExpectations(expectations []Expectation, room []expected) ([]expected, error) {
	var named fieldSet
	for _, x := range expectations {
		field := s.def.FieldIndex(x.Field)
		if field < 0 {
			return nil, s.errNoField(x.Field)
		}
		if named.has(field) {
			return nil, fault.Invalid("field " + fault.Quote(x.Field) + " is in two EXPECT clauses")
		}
		named.add(field)
		f := &s.def.Fields[field]
		word, err := f.Parse(x.Value)
		if err != nil {
			return nil, err
		}
		room = append(room, expected{field, word, x.Value})
	}
	return room, nil
}

// checkExpected returns an error unless the member's row in the first period is as expected.
func (wr *writer) checkExpected() error {
	rows := wr.plans[0].rows
	r, exists := rows.members.Find(&wr.member)
	wr.table = wr.board.memberTable(rows)
	for _, x := range wr.expected {
		// After CLOSES the period may have other fields than the board.
		want := &wr.schema.def.Fields[x.field]
		f, word, text := want, int64(0), []byte(nil)
		if field := rows.schema.def.FieldIndex([]byte(want.Name)); exists && field >= 0 && wr.table.Word(r, field) != number.Unset {
			f = &rows.schema.def.Fields[field]
			if f.Type == number.Text {
				text = rows.schema.members.appendText(nil, &wr.table, r, field)
			} else {
				word = wr.table.Word(r, field)
			}
		}
		if !x.matches(want, f, word, text) {
			return errUnexpected(f.Name, quoteValue(f, word, text), quoteValue(want, x.word, x.text))
		}
	}
	return nil
}

// matches reports whether x, which is a value of the field want, equals a value of f.
func (x *expected) matches(want, f *boarddef.Field, word int64, text []byte) bool {
	switch {
	case f.Type == number.Text || want.Type == number.Text:
		return f.Type == want.Type && string(text) == string(x.text)
	case f.Type == want.Type:
		return word == x.word
	}
	v := number.Value{Word: word, Type: f.Type}
	return spellNumber(v, v.Append(nil)) == spellNumber(number.Value{Word: x.word, Type: want.Type}, x.text)
}

func quoteValue(f *boarddef.Field, word int64, text []byte) string {
	if f.Type == number.Text {
		return fault.Quote(text)
	}
	return f.Format(word)
}

func errUnexpected(field, is, want string) error {
	return fault.New(fault.ErrUnexpected, fmt.Sprintf("field '%s' is %s, not %s as expected: read the row again", field, is, want))
}
