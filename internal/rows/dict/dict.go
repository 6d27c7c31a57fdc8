// Package dict stores rows by name, with no pointer for the collector to
// follow. Each row is a name and a fixed number of words, and takes only the
// bytes that they need; see package narrow.
//
// Rows are numbered from 0. An owner takes rows away in one of two ways, and
// never in both. Remove moves the last row into the gap, so memory follows the
// number of rows, and a random row is a random number. Vacate leaves the gap for
// a later row, so the other rows keep their numbers.
//
// A Dict freezes as package paged describes.
package dict

import (
	"encoding/binary"

	"github.com/tiebreakdb/tiebreak/internal/rows/narrow"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// An ID is the number of a row.
type ID = uint32

// A Dict is a set of rows, each with a distinct name.
type Dict struct {
	pages  paged.Slice[narrow.Page]
	index  paged.Box[hashIndex] // empty until there are more than unindexedRows
	arena  paged.Box[arena]     // empty until there is a long name
	epochs *paged.Epochs

	limit       ID
	vacancies   uint32
	firstVacant ID // the cell of each vacant row has the ID of the next

	words            uint16
	packs, hasPacked bool
}

// unindexedRows is how many rows are searched one by one.
const unindexedRows = 16

// New returns an empty Dict whose rows hold the given number of words.
func New(epochs *paged.Epochs, words int) Dict { return Dict{epochs: epochs, words: uint16(words)} }

// NewPacking is New for a Dict that keeps a UUID, or a run of decimal or
// hexadecimal digits, in half the bytes. Reading such a name takes a NameBuffer.
func NewPacking(epochs *paged.Epochs, words int) Dict {
	return Dict{epochs: epochs, words: uint16(words), packs: true}
}

// Len returns the number of rows.
func (d *Dict) Len() int { return int(d.limit - d.vacancies) }

// Limit returns a number that is greater than every ID. It is Len unless rows
// have been vacated.
func (d *Dict) Limit() ID { return d.limit }

// Find returns the row with the given name.
func (d *Dict) Find(name []byte) (ID, bool) {
	if d.index.Get() == nil {
		return d.search(name)
	}
	return d.FindHashed(name, HashOf(name))
}

// FindHashed is Find for a caller that has the name's hash.
func (d *Dict) FindHashed(name []byte, hash Hash) (ID, bool) {
	index := d.index.Get()
	if index == nil {
		return d.search(name)
	}
	seg := index.segment(hash)
	id, i, ok := seg.next(hash, int(hash))
	for ok && !d.holds(d.cell(id), name) {
		id, i, ok = seg.next(hash, i)
	}
	return id, ok
}

func (d *Dict) search(name []byte) (ID, bool) {
	for id := range d.limit {
		if c := d.cell(id); c.form() != formVacant && d.holds(c, name) {
			return id, true
		}
	}
	return 0, false
}

// Add adds a row of zeros under a name that no row has, and copies the name.
func (d *Dict) Add(name []byte) ID { return d.AddHashed(name, HashOf(name)) }

// AddHashed is Add for a caller that has the name's hash.
func (d *Dict) AddHashed(name []byte, hash Hash) ID {
	if d.Len() == unindexedRows && d.index.Get() == nil {
		d.buildIndex()
	}
	id := d.newRow()
	d.setName(id, name)
	if d.index.Get() != nil {
		d.index.Edit(d.epochs).insert(entry{hash, id})
	}
	return id
}

func (d *Dict) buildIndex() {
	index := d.index.Edit(d.epochs)
	index.epochs = d.epochs
	for id := range d.limit {
		index.insert(d.entry(id))
	}
}

func (d *Dict) entry(id ID) entry {
	var buf NameBuffer
	return entry{HashOf(d.Name(id, &buf)), id}
}

func (d *Dict) newRow() ID {
	if d.vacancies == 0 {
		return d.push()
	}
	id := d.firstVacant
	d.firstVacant = binary.LittleEndian.Uint32(d.cell(id)[1:])
	d.vacancies--
	return id
}

// Ensure returns the row with the given name, which it adds if there is none.
func (d *Dict) Ensure(name []byte) (id ID, added bool) {
	hash := HashOf(name)
	if id, ok := d.FindHashed(name, hash); ok {
		return id, false
	}
	return d.AddHashed(name, hash), true
}

// Rename gives a row a name that no row has. The row keeps its ID and its words.
func (d *Dict) Rename(id ID, name []byte) {
	d.dropName(id)
	d.setName(id, name)
	if d.index.Get() != nil {
		d.index.Edit(d.epochs).insert(d.entry(id))
	}
}

// dropName leaves a row without a name, and out of the index.
func (d *Dict) dropName(id ID) {
	if d.index.Get() != nil {
		d.index.Edit(d.epochs).remove(d.entry(id))
	}
	if c := d.cell(id); c.form() == formLong {
		ref := c.ref()
		d.setCell(id, cell{formVacant})
		d.releaseLongName(ref)
	}
}

// Remove removes a row, and reports whether the last row has taken its ID.
func (d *Dict) Remove(id ID) (moved bool) {
	d.dropName(id)
	last := d.limit - 1
	if id != last {
		if d.index.Get() != nil {
			d.index.Edit(d.epochs).renumber(d.entry(last), id)
		}
		d.setCell(id, d.cell(last).trimmed())
		for i := range int(d.words) {
			d.SetWord(id, i, d.Word(last, i))
		}
	}
	d.pop()
	return id != last
}

// Vacate removes a row, and keeps its ID for a row that is added later.
func (d *Dict) Vacate(id ID) {
	d.dropName(id)
	for i := range int(d.words) {
		d.SetWord(id, i, 0)
	}
	var c [5]byte
	d.setCell(id, binary.LittleEndian.AppendUint32(append(c[:0], formVacant), d.firstVacant))
	d.firstVacant = id
	d.vacancies++
}

// Vacant reports whether an ID below Limit has no row.
func (d *Dict) Vacant(id ID) bool { return d.cell(id).form() == formVacant }

// Clone returns a Dict that belongs to epochs, with the same rows under the same IDs.
func (d *Dict) Clone(epochs *paged.Epochs) Dict {
	c := *d
	c.epochs, c.pages, c.index, c.arena = epochs, d.pages.Clone(epochs), paged.Box[hashIndex]{}, paged.Box[arena]{}
	for i := range c.pages.Items {
		c.pages.Items[i] = c.pages.Items[i].Clone(epochs)
	}
	if index := d.index.Get(); index != nil {
		*c.index.Edit(epochs) = index.clone(epochs)
	}
	if a := d.arena.Get(); a != nil {
		*c.arena.Edit(epochs) = a.clone(epochs)
	}
	return c
}

// Memory returns the bytes that the Dict takes, less its own struct. It takes a
// step for each page.
func (d *Dict) Memory() int {
	n := d.pages.Memory()
	for i := range d.pages.Items {
		n += d.pages.Items[i].Memory()
	}
	if index := d.index.Get(); index != nil {
		n += index.memory()
	}
	if a := d.arena.Get(); a != nil {
		n += a.memory()
	}
	return n
}
