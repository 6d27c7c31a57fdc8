package table

import (
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// A textStore holds strings for some of the rows, the same number for each. One
// column of a row has its slot here plus one, or 0 if all its strings are empty.
// A nil textStore holds none.
type textStore struct {
	column int
	slots  paged.Array[string]
	owners paged.Array[Row] // of each slot
	bytes  int
}

func newTextStore(epochs *paged.Epochs, column, width int) *textStore {
	return &textStore{column: column, slots: paged.New[string](epochs, width), owners: paged.New[Row](epochs, 1)}
}

func (s *textStore) slot(t *Rows, r Row) (slot uint32, ok bool) {
	if s == nil {
		return 0, false
	}
	word := t.Word(r, s.column)
	return uint32(word - 1), word != 0
}

func (s *textStore) get(t *Rows, r Row, i int) string {
	if slot, ok := s.slot(t, r); ok {
		return s.slots.Item(slot)[i]
	}
	return ""
}

func (s *textStore) set(t *Rows, r Row, i int, text string) {
	slot, ok := s.slot(t, r)
	if !ok {
		slot = s.slots.Push()
		*s.owners.Edit(s.owners.Push()) = r
		t.setWord(r, s.column, int64(slot)+1)
	}
	cell := &s.slots.EditItem(slot)[i]
	s.bytes += len(text) - len(*cell)
	*cell = text
}

// clear empties a row's strings, and gives its slot to the row that has the last.
func (s *textStore) clear(t *Rows, r Row) {
	slot, ok := s.slot(t, r)
	if !ok {
		return
	}
	for _, text := range s.slots.Item(slot) {
		s.bytes -= len(text)
	}
	t.setWord(*s.owners.At(uint32(s.owners.Len() - 1)), s.column, int64(slot)+1)
	t.setWord(r, s.column, 0)
	s.slots.Remove(slot)
	s.owners.Remove(slot)
}

// renumbered notes that a row has come to have the number r.
func (s *textStore) renumbered(t *Rows, r Row) {
	if slot, ok := s.slot(t, r); ok {
		*s.owners.Edit(slot) = r
	}
}

func (s *textStore) clone(epochs *paged.Epochs) *textStore {
	if s == nil {
		return nil
	}
	return &textStore{s.column, s.slots.Clone(epochs), s.owners.Clone(epochs), s.bytes}
}

func (s *textStore) memory() int {
	if s == nil {
		return 0
	}
	return int(unsafe.Sizeof(*s)) + s.slots.Memory() + s.owners.Memory() + s.bytes
}

// Text returns the text of the field Shape.Texts[i].
func (t *Rows) Text(r Row, i int) string {
	if t.extra == nil {
		return ""
	}
	return t.extra.texts.get(t, r, i)
}

// SetText sets the text of the field Shape.Texts[i], but not its word.
func (t *Rows) SetText(r Row, i int, text string) {
	x := t.editExtra()
	if x.texts == nil {
		x.texts = newTextStore(t.epochs, t.layout.textColumn, len(t.layout.Texts))
	}
	x.texts.set(t, r, i, text)
	t.rewritten(r)
}

// unsetTexts unsets all the fields of a row that hold texts.
func (t *Rows) unsetTexts(r Row) {
	for _, field := range t.layout.Texts {
		t.setWord(r, field, number.Unset)
	}
	if t.extra != nil {
		t.extra.texts.clear(t, r)
	}
}
