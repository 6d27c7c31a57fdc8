package table

import (
	"slices"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// A Row is the number of a row. In numbered Rows it is the number of the row's
// name. In named Rows it holds only until a row is deleted.
type Row = dict.ID

// Rows is the rows of one period, and their indexes. A row that is not ranked is
// in no index. A nil Rows has no rows.
type Rows struct {
	layout *Layout
	epochs *paged.Epochs
	born   paged.Epoch

	// One of these holds the rows.
	named    *dict.Dict
	numbered *sparse

	all   index
	extra *extra // nil until it is needed, which keeps a small board small
}

// extra is the parts of Rows that many have no use for.
type extra struct {
	groups     []groupIndex // by Layout.Groups
	groupSizes sparse       // under each number in a named group's word, how many rows have it
	texts      *textStore

	// These keep the order in which a closed period ended; see closed.go.
	erased      *origins
	formerNames *textStore
	namesLost   bool
}

// NewNamed returns empty Rows that hold their names. A lookup then finds the name
// and the words in one place.
func NewNamed(l *Layout, epochs *paged.Epochs) *Rows {
	t := newRows(l, epochs)
	t.named = new(dict.NewPacking(epochs, l.columns))
	return t
}

// NewNumbered returns empty Rows whose names are in a Roster.
func NewNumbered(l *Layout, epochs *paged.Epochs) *Rows {
	t := newRows(l, epochs)
	t.numbered = new(sparse)
	return t
}

func newRows(l *Layout, epochs *paged.Epochs) *Rows {
	t := &Rows{layout: l, epochs: epochs, born: epochs.Now()}
	if len(l.Groups) > 0 {
		t.extra = &extra{groups: make([]groupIndex, len(l.Groups))}
	}
	return t
}

func (t *Rows) editExtra() *extra {
	if t.extra == nil {
		t.extra = new(extra)
	}
	return t.extra
}

// Own returns Rows to change in place of t: t itself, unless it is frozen.
func (t *Rows) Own() *Rows {
	if t.epochs.Shared(t.born) {
		return t.fork()
	}
	return t
}

// fork copies the structs of t, which then share their pages with the copies.
func (t *Rows) fork() *Rows {
	f := *t
	f.born, f.named, f.numbered, f.all = t.epochs.Now(), copyOf(t.named), copyOf(t.numbered), t.all.fork()
	f.extra = copyOf(t.extra)
	if x := f.extra; x != nil {
		x.groups = slices.Clone(x.groups)
		for i := range x.groups {
			x.groups[i].index = x.groups[i].fork()
		}
		x.texts, x.erased, x.formerNames = copyOf(x.texts), copyOf(x.erased), copyOf(x.formerNames)
	}
	return &f
}

func copyOf[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// Clone returns a copy that belongs to epochs, and shares no page with t.
func (t *Rows) Clone(epochs *paged.Epochs) *Rows {
	if t == nil {
		return nil
	}
	c := newRows(t.layout, epochs)
	if t.named != nil {
		c.named = new(t.named.Clone(epochs))
	} else {
		c.numbered = new(t.numbered.clone(epochs))
	}
	c.cloneValuesOf(t)
	for x := range t.layout.indexes() {
		*c.index(x) = t.index(x).clone(epochs)
	}
	if x := t.extra; x != nil {
		for i, g := range x.groups {
			c.extra.groups[i].directory = g.directory.Clone(epochs)
		}
		c.extra.erased, c.extra.formerNames, c.extra.namesLost = x.erased.clone(epochs), x.formerNames.clone(epochs), x.namesLost
	}
	return c
}

// cloneValuesOf copies what another's rows have outside their words.
func (t *Rows) cloneValuesOf(other *Rows) {
	if other.extra != nil {
		x := t.editExtra()
		x.groupSizes, x.texts = other.extra.groupSizes.clone(t.epochs), other.extra.texts.clone(t.epochs)
	}
}

// Drop must be called when t is given up, so that paged.Pinned can count it.
func (t *Rows) Drop() {
	if t != nil && t.epochs.Shared(t.born) {
		t.epochs.Drop(t.born, t.Memory())
	}
}

// Memory returns the bytes that t takes, less its Roster.
func (t *Rows) Memory() int {
	if t == nil {
		return 0
	}
	n := int(unsafe.Sizeof(*t))
	if t.named != nil {
		n += int(unsafe.Sizeof(*t.named)) + t.named.Memory()
	} else {
		n += int(unsafe.Sizeof(*t.numbered)) + t.numbered.memory()
	}
	for x := range t.layout.indexes() {
		n += t.index(x).memory()
	}
	if x := t.extra; x != nil {
		for _, g := range x.groups {
			n += int(unsafe.Sizeof(g)) + g.directory.Memory()
		}
		n += int(unsafe.Sizeof(*x)) + x.groupSizes.memory() + x.texts.memory() + x.erased.memory() + x.formerNames.memory()
	}
	return n
}

// Size returns the number of rows, unranked ones too.
func (t *Rows) Size() int {
	switch {
	case t == nil:
		return 0
	case t.named != nil:
		return t.named.Len()
	}
	return t.numbered.n
}

// Each yields every row, unranked ones too, in the order of their numbers.
func (t *Rows) Each(yield func(Row) bool) {
	switch {
	case t == nil:
	case t.named != nil:
		t.named.IDs(yield)
	default:
		t.numbered.all(yield)
	}
}

// Find returns a member's row. m.Number must be that in t's Roster, if it has one.
func (t *Rows) Find(m *Member) (Row, bool) {
	switch {
	case t == nil:
		return 0, false
	case t.named != nil:
		return t.named.FindHashed(m.Name, m.Hash)
	}
	return m.Number, t.numbered.contains(m.Number)
}

// Words returns a row's words, which it puts into room.
func (t *Rows) Words(r Row, room *Words) []int64 {
	dst := room[:t.layout.Width]
	if t.named != nil {
		return t.named.Load(r, dst)
	}
	page, i := t.numbered.at(r)
	return page.Load(i, dst)
}

// Word returns one of a row's words.
func (t *Rows) Word(r Row, column int) int64 {
	if t.named != nil {
		return t.named.Word(r, column)
	}
	page, i := t.numbered.at(r)
	return page.Word(i, column)
}

func (t *Rows) setWords(r Row, words []int64) {
	if t.named != nil {
		t.named.Store(r, words)
		return
	}
	page, i := t.numbered.edit(t.epochs, r)
	page.Store(t.epochs, i, words)
}

func (t *Rows) setWord(r Row, column int, word int64) {
	if t.named != nil {
		t.named.SetWord(r, column, word)
		return
	}
	page, i := t.numbered.edit(t.epochs, r)
	page.SetWord(t.epochs, i, column, word)
}
