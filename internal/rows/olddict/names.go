package dict

import (
	"encoding/binary"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// A nameStore holds the names that are too long for their rows, each behind
// its length, in pages that are only appended to. A snapshot can therefore
// share them. A page that is half dead is emptied into the newest.
type nameStore struct {
	pages  paged.Array[namePage]
	epochs *paged.Epochs
	tail   uint32 // the page being filled, plus one; 0 if none
	free   uint32 // the first unused page, likewise
	bytes  int
}

type namePage struct {
	text     []byte
	born     paged.Epoch
	live     int
	nextFree uint32
}

type nameRef struct{ page, offset, size uint32 }

const (
	namePageBytes = 8 << 10
	ownPageBytes  = namePageBytes / 4 // a longer name gets a page to itself
	sizeBytes     = 4
)

func (h *head) ref() *nameRef { return (*nameRef)(unsafe.Pointer(&h.name)) }

func newNameStore(epochs *paged.Epochs) nameStore {
	return nameStore{pages: paged.New[namePage](epochs, 1), epochs: epochs}
}

func (s *nameStore) get(r nameRef) []byte {
	return s.pages.At(r.page).text[r.offset:][:r.size:r.size]
}

func (s *nameStore) add(name []byte) nameRef {
	need := sizeBytes + len(name)
	page := s.tail - 1
	switch {
	case need > ownPageBytes:
		page = s.newPage(need)
	case s.tail == 0:
		page = s.newPage(need) // grows by append, so that a small Dict stays small
		s.tail = page + 1
	case len(s.pages.At(page).text)+need > namePageBytes:
		page = s.newPage(namePageBytes)
		s.tail = page + 1
	}
	p := s.pages.Edit(page)
	s.bytes -= cap(p.text)
	p.text = append(binary.LittleEndian.AppendUint32(p.text, uint32(len(name))), name...)
	s.bytes += cap(p.text)
	p.live += need
	return nameRef{page, uint32(len(p.text) - len(name)), uint32(len(name))}
}

func (s *nameStore) newPage(capacity int) uint32 {
	page := s.free - 1
	if s.free == 0 {
		page = s.pages.Push()
	}
	p := s.pages.Edit(page)
	s.free = p.nextFree
	*p = namePage{text: make([]byte, 0, capacity), born: s.epochs.Now()}
	s.bytes += capacity
	return page
}

// clone shares the texts with s, and leaves it to s to append to the last one.
func (s *nameStore) clone(epochs *paged.Epochs) nameStore {
	return nameStore{pages: s.pages.Clone(epochs), epochs: epochs, free: s.free, bytes: s.bytes}
}

func (s *nameStore) memory() int { return s.bytes + s.pages.Memory() }

// releaseName gives up the name of a row that has been removed.
func (d *Dict) releaseName(r nameRef) {
	s := &d.names
	p := s.pages.Edit(r.page)
	p.live -= sizeBytes + int(r.size)
	if 2*p.live >= len(p.text) {
		return
	}
	if s.tail == r.page+1 {
		s.tail = 0
	}
	text, born := p.text, p.born
	for offset, live := uint32(0), p.live; live > 0; {
		old := nameRef{r.page, offset + sizeBytes, binary.LittleEndian.Uint32(text[offset:])}
		offset = old.offset + old.size
		name := text[old.offset:offset]
		if id, ok := d.Find(name); ok && *d.head(id).ref() == old {
			*d.editHead(id).ref() = s.add(name)
			live -= sizeBytes + len(name)
		}
	}
	s.bytes -= cap(text)
	s.epochs.Drop(born, cap(text))
	*s.pages.Edit(r.page) = namePage{nextFree: s.free}
	s.free = r.page + 1
}
