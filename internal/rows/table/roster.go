package table

import (
	"math"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// A Member is a name, made ready to be looked up in any number of tables.
type Member struct {
	Name   []byte
	Hash   dict.Hash
	Number Row // in the tables' Roster, or NoNumber
}

// NoNumber is the Number of a name that is not in the Roster.
const NoNumber Row = math.MaxUint32

// Named returns the Member with a name, which has no number yet.
func Named(name []byte) Member { return Member{name, dict.HashOf(name), NoNumber} }

// A Roster holds names, each once, under numbers that do not change. Each name
// also has some words for the Roster's owner, which are 0 at first.
//
// A name is in use while one of its words is not 0, or a table refers to it. Sweep
// removes the others, some time later. Which number a name has, and whether an
// unused name is still there, differ from node to node, so neither may show in a
// reply or decide an outcome.
//
// The methods that only read take a nil Roster as empty.
type Roster struct {
	names dict.Dict
	words uint32

	doubts  uint32 // how many references have gone since the last sweep began
	unswept Row    // the sweep that is under way has yet to see the numbers below this
}

// NewRoster returns an empty Roster whose names have the given number of words.
func NewRoster(epochs *paged.Epochs, words int) *Roster {
	return &Roster{names: dict.NewPacking(epochs, words), words: uint32(words)}
}

// Fork returns a Roster that shares its pages with r. One of the two must be frozen.
func (r *Roster) Fork() *Roster {
	if r == nil {
		return nil
	}
	return new(*r)
}

// Clone returns a copy that belongs to epochs, in which names have the same numbers.
func (r *Roster) Clone(epochs *paged.Epochs) *Roster {
	c := r.Fork()
	if c != nil {
		c.names = r.names.Clone(epochs)
	}
	return c
}

// Len returns the number of names, unused ones too.
func (r *Roster) Len() int {
	if r == nil {
		return 0
	}
	return r.names.Len()
}

// Memory returns the bytes that the Roster takes.
func (r *Roster) Memory() int {
	if r == nil {
		return 0
	}
	return int(unsafe.Sizeof(*r)) + r.names.Memory()
}

// Numbers yields the number of every name, in ascending order.
func (r *Roster) Numbers(yield func(Row) bool) {
	if r != nil {
		r.names.IDs(yield)
	}
}

// Has reports whether a word is the number of a name.
func (r *Roster) Has(word int64) bool {
	return r != nil && 0 <= word && word < int64(r.names.Limit()) && !r.names.Vacant(Row(word))
}

// Find sets m.Number.
func (r *Roster) Find(m *Member) {
	m.Number = NoNumber
	if r == nil {
		return
	}
	if n, ok := r.names.FindHashed(m.Name, m.Hash); ok {
		m.Number = n
	}
}

// Add gives m a number, if Find has found none.
func (r *Roster) Add(m *Member) {
	if m.Number == NoNumber {
		m.Number = r.names.AddHashed(m.Name, m.Hash)
	}
}

// Ensure returns the Member with a name, which it adds if need be.
func (r *Roster) Ensure(name []byte) Member {
	m := Named(name)
	r.Find(&m)
	r.Add(&m)
	return m
}

// Name returns the name that has a number, as dict.Dict.Name does.
func (r *Roster) Name(n Row, buf *dict.NameBuffer) []byte { return r.names.Name(n, buf) }

// Word returns word i of the name that has a number.
func (r *Roster) Word(n Row, i int) int64 { return r.names.Word(n, i) }

// SetWord sets it.
func (r *Roster) SetWord(n Row, i int, word int64) {
	r.names.SetWord(n, i, word)
	if word == 0 {
		r.Doubt(1)
	}
}

// Remove removes a name at once. No table may refer to it.
func (r *Roster) Remove(n Row) { r.names.Vacate(n) }

// Rename gives a number another name, which is not in the Roster. Table.Renamed
// must follow for each table that has a row for it.
func (r *Roster) Rename(n Row, name []byte) { r.names.Rename(n, name) }
