package board

import (
	"fmt"
	"math"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// A Verb is what an Update does to its field.
type Verb uint8

// The verbs.
const (
	Set Verb = iota
	Add
	Max
	Min
	Unset
)

func (v Verb) String() string { return [...]string{"SET", "ADD", "MAX", "MIN", "UNSET"}[v] }

// An Update is one operation of a write, as it was given. What its value means
// depends on the field's type, which is known only when the write is applied.
type Update struct {
	Verb         Verb
	Field, Value []byte
}

// An edit is an Update that has been checked against a schema.
type edit struct {
	word   int64
	field  uint8
	update uint8 // its index among the Updates, which has the text of a TEXT field
	verb   Verb
	kind   number.Type

	infinite bool // the field takes inf and -inf
	profile  bool
	named    bool // it gives a TEXT group a value, whose number is stored in place of word
}

// A fieldSet is a set of indexes of fields.
type fieldSet uint64

func (s fieldSet) has(field int) bool { return s&(1<<field) != 0 }
func (s *fieldSet) add(field int)     { *s |= 1 << field }

// resolve checks updates, and appends them as edits to room, which is empty and
// has the capacity for them or for every field.
func (s *schema) resolve(updates []Update, room []edit) ([]edit, error) {
	if len(updates) == 0 {
		return nil, fault.Invalid("a write needs at least one SET, ADD, MAX, MIN or UNSET")
	}
	var named fieldSet
	for i := range updates {
		u := &updates[i]
		field := s.def.FieldIndex(u.Field)
		if field < 0 {
			return nil, s.errNoField(u.Field)
		}
		if named.has(field) {
			return nil, fault.Invalid("field " + fault.Quote(u.Field) + " is named twice in one write")
		}
		named.add(field)
		room = room[:i+1]
		room[i].update = uint8(i)
		if err := s.fillEdit(&room[i], u.Verb, field, u.Value); err != nil {
			return nil, err
		}
	}
	return room, nil
}

func (s *schema) errNoField(name []byte) error {
	var names []string
	for _, f := range s.def.Fields {
		names = append(names, f.Name)
	}
	return fault.Invalid("no field " + fault.Quote(name) + " in this board, which has " + strings.Join(names, ", "))
}

// fillEdit fills e in place, since returning it shows in a profile.
func (s *schema) fillEdit(e *edit, verb Verb, field int, value []byte) (err error) {
	f := &s.def.Fields[field]
	e.field, e.verb, e.kind, e.profile, e.named = uint8(field), verb, f.Type, f.Profile, false
	e.infinite = f.Infinite
	switch {
	case !f.Writable():
		return f.ErrNotWritable()
	case verb == Unset:
		e.verb, e.word = Set, number.Unset
		return nil
	case verb == Set:
		e.named = f.Group && f.Type == number.Text
	case f.Type == number.Text:
		return fault.Invalid(fmt.Sprintf("field '%s' is TEXT and takes only SET and UNSET, not %s", f.Name, verb))
	case f.Profile:
		return fault.Invalid(fmt.Sprintf("field '%s' is a PROFILE and takes only SET and UNSET, not %s", f.Name, verb))
	case verb == Add && s.def.Cap > 0:
		return fault.Invalid(fmt.Sprintf(
			"ADD to field '%s' is refused on a board with CAP, where a deleted row would lose its total: use SET or MAX", f.Name))
	}
	e.word, err = f.Parse(value)
	return err
}

// apply applies e to a row's words, and reports whether the result is in range.
func (e *edit) apply(words []int64) (ok bool) {
	word := &words[e.field]
	switch {
	case e.verb == Set || *word == number.Unset:
		*word = e.word
	case e.verb == Max:
		*word = max(*word, e.word)
	case e.verb == Min:
		*word = min(*word, e.word)
	default:
		*word, ok = e.kind.Add(*word, e.word)
		if e.infinite {
			return !math.IsNaN(number.Value{Word: *word, Type: e.kind}.Float())
		}
		return ok
	}
	return true
}
