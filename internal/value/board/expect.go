package board

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// An Expectation is an EXPECT clause, as it was given.
type Expectation struct{ Field, Value []byte }

// An expected is an Expectation that has been checked against a schema.
type expected struct {
	field int
	word  int64
	text  []byte // of a TEXT field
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
		room = append(room, expected{field: field, word: word})
		if f.Type == number.Text {
			room[len(room)-1].text = x.Value
		}
	}
	return room, nil
}

// checkExpected returns an error unless the member's row in the first period is as expected.
func (wr *writer) checkExpected() error {
	rows := wr.plans[0].rows
	r, exists := rows.members.Find(&wr.member)
	wr.table = wr.board.memberTable(rows)
	for _, x := range wr.expected {
		f, word, text := &rows.schema.def.Fields[x.field], int64(number.Unset), []byte(nil)
		if exists {
			word = wr.table.Word(r, x.field)
		}
		switch {
		case word == number.Unset:
			word = 0
		case f.Type == number.Text:
			word, text = 0, rows.schema.members.appendText(nil, &wr.table, r, x.field)
		}
		switch {
		case word != x.word:
			return errUnexpected(f.Name, f.Format(word), f.Format(x.word))
		case string(text) != string(x.text):
			return errUnexpected(f.Name, fault.Quote(text), fault.Quote(x.text))
		}
	}
	return nil
}

func errUnexpected(field, is, want string) error {
	return fault.New(fault.ErrUnexpected, fmt.Sprintf("field '%s' is %s, not %s as expected: read the row again", field, is, want))
}
