package table

import (
	"maps"
	"sort"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// edits is what has been erased from closed rows, by their original positions.
type edits struct {
	erased   [2]numbers // positions in each index
	vanished [2]numbers // the dense ranks that have lost all their rows

	renamed numbers // positions in All, each with its place in aliases
	aliases paged.Array[string]
	byAlias map[string]int
	born    paged.Epoch
}

func (e *edits) fork(epochs *paged.Epochs) *edits {
	var fork edits
	if e != nil {
		fork = *e
		fork.byAlias = maps.Clone(e.byAlias)
	} else {
		none := numbers{skiplist.New(epochs)}
		fork = edits{
			erased: [2]numbers{none, none}, vanished: [2]numbers{none, none}, renamed: none,
			aliases: paged.New[string](epochs, 1), byAlias: map[string]int{},
		}
	}
	fork.born = epochs.Now()
	return &fork
}

func (e *edits) memory() int {
	if e == nil {
		return 0
	}
	n := e.renamed.list.Memory() + 3*e.aliases.Memory()
	for x := range e.erased {
		n += e.erased[x].list.Memory() + e.vanished[x].list.Memory()
	}
	return n
}

// numbers is a sorted set of numbers, each with a value.
type numbers struct{ list skiplist.List }

// unowned is the owner of a list whose keys are distinct and never deleted.
type unowned struct{}

func (unowned) Before(_, _ Row) bool       { return false }
func (unowned) Touch(skiplist.Candidates)  {}
func (unowned) Key(Row) uint64             { return 0 }
func (unowned) Placed(Row, skiplist.Place) {}

func (s *numbers) add(n int, value uint32) { s.list.Insert(unowned{}, uint64(n), value) }

// below counts the numbers that are less than n.
func (s *numbers) below(n int) int { return s.list.Seek(uint64(n), func(Row) bool { return false }) }

func (s *numbers) find(n int) (value uint32, ok bool) {
	s.list.Seek(uint64(n), func(v Row) bool { value, ok = v, true; return true })
	return value, ok
}

// absent returns the nth number, from 0, that is not in a set whose values are
// its numbers.
func (s *numbers) absent(n int) int {
	return n + sort.Search(s.list.Len(), func(i int) bool { return int(s.list.At(i))-i > n })
}

// edited is closed rows with their edits. Rows keep their original numbers.
type edited struct {
	base   Rows
	layout *Layout
	*edits
}

func (e *edited) erase(r Row) {
	if alias, ok := e.alias(r); ok {
		delete(e.byAlias, *e.aliases.At(alias))
		*e.aliases.Edit(alias) = ""
	}
	for x := range Index(len(e.erased)) {
		original, ok := e.base.Position(x, r)
		if !ok {
			continue
		}
		if e.layout.Dense > 0 {
			position, group := original-e.erased[x].below(original), e.base.Groups(x, original)
			if !e.inGroup(x, position-1, group) && !e.inGroup(x, position+1, group) {
				e.vanished[x].add(group, 0)
			}
		}
		e.erased[x].add(original, uint32(original))
	}
}

func (e *edited) inGroup(x Index, position, group int) bool {
	return 0 <= position && position < e.Len(x) && e.base.Groups(x, e.erased[x].absent(position)) == group
}

func (e *edited) rename(r Row, name []byte) {
	original, _ := e.base.Position(All, r)
	alias, ok := e.renamed.find(original)
	if ok {
		delete(e.byAlias, *e.aliases.At(alias))
	} else {
		alias = e.aliases.Push()
		e.renamed.add(original, alias)
	}
	text := string(name)
	*e.aliases.Edit(alias), e.byAlias[text] = text, original
}

// alias returns where in aliases a row's name is, if it has been renamed.
func (e *edited) alias(r Row) (uint32, bool) {
	if e.aliases.Len() == 0 {
		return 0, false
	}
	original, ok := e.base.Position(All, r)
	if !ok {
		return 0, false
	}
	return e.renamed.find(original)
}

func (e *edited) Find(name []byte) (Row, bool) {
	if original, ok := e.byAlias[string(name)]; ok {
		return rowAt(e.base, All, original), true
	}
	r, ok := e.base.Find(name)
	if ok {
		_, renamed := e.alias(r)
		ok = !renamed
	}
	return r, ok
}

func (e *edited) Name(r Row) []byte {
	if alias, ok := e.alias(r); ok {
		return []byte(*e.aliases.At(alias))
	}
	return e.base.Name(r)
}

func (e *edited) Words(r Row, scratch []int64) []int64 {
	words := e.base.Words(r, scratch)
	if _, renamed := e.alias(r); renamed {
		words = scratch[:copy(scratch, words)]
		e.layout.unsetTexts(words)
	}
	return words
}

func (e *edited) Text(r Row, i int) string {
	if _, renamed := e.alias(r); renamed {
		return ""
	}
	return e.base.Text(r, i)
}

func (e *edited) Len(x Index) int { return e.base.Len(x) - e.erased[x].list.Len() }

func (e *edited) Position(x Index, r Row) (int, bool) {
	original, ok := e.base.Position(x, r)
	if !ok {
		return 0, false
	}
	_, erased := e.erased[x].find(original)
	return original - e.erased[x].below(original), !erased
}

// Fill copies the runs between erased rows.
func (e *edited) Fill(x Index, dst []Row, position int) {
	erased := &e.erased[x]
	for len(dst) > 0 {
		original, run := erased.absent(position), len(dst)
		if next := original - position; next < erased.list.Len() {
			run = min(run, int(erased.list.At(next))-original)
		}
		e.base.Fill(x, dst[:run], original)
		dst, position = dst[run:], position+run
	}
}

func (e *edited) Seek(x Index, p Probe) int {
	original := e.base.Seek(x, p)
	return original - e.erased[x].below(original)
}

func (e *edited) Groups(x Index, position int) int {
	group := e.base.Groups(x, e.erased[x].absent(position))
	return group - e.vanished[x].below(group)
}
