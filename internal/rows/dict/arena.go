package dict

import (
	"encoding/binary"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// An arena holds the names that are too long for their rows, each behind its
// length, in pages that are only appended to. A frozen copy can therefore share
// them. A page that is half dead is emptied into the newest.
type arena struct {
	pages paged.Array[arenaPage]
	tail  uint32 // the page being filled, plus one; 0 if none
	free  uint32 // the first unused page, likewise
	bytes int
}

type arenaPage struct {
	text     []byte
	born     paged.Epoch
	live     int // bytes
	nextFree uint32
}

// A nameRef is where in an arena a name's length is.
type nameRef struct {
	page   uint32
	offset uint16
}

const (
	arenaPageBytes = 8 << 10
	ownPageBytes   = arenaPageBytes / 4 // a longer name gets a page to itself
)

// firstName returns the name at the start of text, and the bytes that it takes
// with its length.
func firstName(text []byte) (name []byte, size int) {
	length, n := binary.Uvarint(text)
	return text[n:][:length:length], n + int(length)
}

func (a *arena) get(r nameRef) (name []byte, size int) {
	return firstName(a.pages.At(r.page).text[r.offset:])
}

func (d *Dict) addLongName(name []byte) nameRef {
	if d.arena.Get() == nil {
		d.arena.Edit(d.epochs).pages = paged.New[arenaPage](d.epochs, 1)
	}
	a := d.arena.Edit(d.epochs)
	var buf [binary.MaxVarintLen64]byte
	length := binary.AppendUvarint(buf[:0], uint64(len(name)))
	size := len(length) + len(name)

	page := a.tail - 1
	switch {
	case size > ownPageBytes:
		page = a.newPage(size, d.epochs.Now())
	case a.tail == 0:
		page = a.newPage(size, d.epochs.Now()) // grows by append, so that a small Dict stays small
		a.tail = page + 1
	case len(a.pages.At(page).text)+size > arenaPageBytes:
		page = a.newPage(arenaPageBytes, d.epochs.Now())
		a.tail = page + 1
	}
	p := a.pages.Edit(page)
	ref := nameRef{page, uint16(len(p.text))}
	a.bytes -= cap(p.text)
	p.text = append(append(p.text, length...), name...)
	a.bytes += cap(p.text)
	p.live += size
	return ref
}

func (a *arena) newPage(capacity int, now paged.Epoch) uint32 {
	page := a.free - 1
	if a.free == 0 {
		page = a.pages.Push()
	}
	p := a.pages.Edit(page)
	a.free = p.nextFree
	*p = arenaPage{text: paged.Make[byte](capacity)[:0], born: now}
	a.bytes += cap(p.text)
	return page
}

// releaseLongName gives up a name that no row has any more.
func (d *Dict) releaseLongName(r nameRef) {
	a := d.arena.Edit(d.epochs)
	_, size := a.get(r)
	p := a.pages.Edit(r.page)
	p.live -= size
	if 2*p.live >= len(p.text) {
		return
	}
	if a.tail == r.page+1 {
		a.tail = 0
	}
	old := *p
	for offset, live := 0, old.live; live > 0; {
		name, size := firstName(old.text[offset:])
		if id, ok := d.Find(name); ok && d.cell(id).ref() == (nameRef{r.page, uint16(offset)}) {
			d.setName(id, name)
			live -= size
		}
		offset += size
	}
	d.epochs.Drop(old.born, cap(old.text))
	a.bytes -= cap(old.text)
	*a.pages.Edit(r.page) = arenaPage{nextFree: a.free}
	a.free = r.page + 1
}

// clone shares the texts with a, which alone may append to the last of them.
func (a *arena) clone(epochs *paged.Epochs) arena {
	return arena{pages: a.pages.Clone(epochs), free: a.free, bytes: a.bytes}
}

func (a *arena) memory() int { return a.bytes + a.pages.Memory() }
