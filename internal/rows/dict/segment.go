package dict

import (
	"encoding/binary"
	"iter"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// An entry is what the hash index knows of a row.
type entry struct {
	hash Hash
	id   ID
}

// A segment holds the entries whose hashes start with the same depth bits. It is
// probed linearly from the bottom bits of a hash.
type segment struct {
	prefix Hash // the least hash that belongs here
	used   uint16
	depth  uint8  // beside slots, so that TouchSlot loads it too
	slots  []slot // a power of two, and less than segmentSlots only at depth 0
	born   paged.Epoch
}

// A slot is an entry in 48 bits, or 0 if it is empty:
//
//	| the hash without its first depth bits | ID + 1, in 16 + depth bits |
//
// The more rows a Dict has, the deeper its segments are, so the bits that a
// hash gives up are those that an ID comes to need.
type slot [slotBytes]byte

const (
	slotBytes    = 6
	slotMask     = 1<<(8*slotBytes) - 1
	segmentSlots = 1 << 10
	leastSlots   = 4
)

func (s *slot) get() uint64 {
	return uint64(binary.LittleEndian.Uint32(s[:])) | uint64(binary.LittleEndian.Uint16(s[4:]))<<32
}

func (s *slot) set(v uint64) {
	binary.LittleEndian.PutUint32(s[:], uint32(v))
	binary.LittleEndian.PutUint16(s[4:], uint16(v>>32))
}

func idBits(depth uint8) uint8 { return (16 + depth) & 63 }

// fits reports whether a segment of some depth has enough bits for an ID.
func fits(id ID, depth uint8) bool { return uint64(id+1)>>idBits(depth) == 0 }

func (g *segment) encode(e entry) uint64 {
	return uint64(e.hash)<<idBits(g.depth)&slotMask | uint64(e.id+1)
}

func (g *segment) decode(v uint64) entry {
	bits := idBits(g.depth)
	return entry{g.prefix | Hash(v>>bits), ID(v&(1<<bits-1)) - 1}
}

// next returns the first row with that hash from slot i on, and the slot after it.
func (g *segment) next(hash Hash, i int) (id ID, after int, ok bool) {
	slots, bits := g.slots, idBits(g.depth)
	want := uint64(hash) << bits & slotMask
	for ; ; i++ {
		v := slots[i&(len(slots)-1)].get()
		if v == 0 || (v^want)>>bits == 0 {
			return ID(v^want) - 1, i + 1, v != 0
		}
	}
}

func (g *segment) entries() iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for i := range g.slots {
			if v := g.slots[i].get(); v != 0 && !yield(g.decode(v)) {
				return
			}
		}
	}
}

// seek returns the first slot that holds v, on the way of a search for hash.
func (g *segment) seek(hash Hash, v uint64) int {
	mask := len(g.slots) - 1
	i := int(hash) & mask
	for g.slots[i].get() != v {
		i = (i + 1) & mask
	}
	return i
}

func (g *segment) put(e entry) {
	g.slots[g.seek(e.hash, 0)].set(g.encode(e))
	g.used++
}

// remove closes the gap by moving later slots back, so there are no tombstones.
func (g *segment) remove(e entry) {
	hole, mask := g.seek(e.hash, g.encode(e)), len(g.slots)-1
	for i := (hole + 1) & mask; g.slots[i].get() != 0; i = (i + 1) & mask {
		home := int(g.decode(g.slots[i].get()).hash)
		if (i-home)&mask >= (i-hole)&mask {
			g.slots[hole], hole = g.slots[i], i
		}
	}
	g.slots[hole].set(0)
	g.used--
}

// fitsAt reports whether all the IDs would fit a segment of another depth.
func (g *segment) fitsAt(depth uint8) bool {
	for e := range g.entries() {
		if !fits(e.id, depth) {
			return false
		}
	}
	return true
}
