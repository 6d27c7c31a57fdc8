package dict

import (
	"hash/maphash"
	"slices"
	"unsafe"
)

// A hashIndex finds a row by the hash of its name. It is an extendible hash
// table: the top bits of a hash choose a segment, which is probed linearly
// from the bottom bits. A full segment splits and two sparse ones merge, so no
// change moves more than a segment's slots, and none has to look at a row.
type hashIndex struct {
	directory  []*segment // 1<<depth entries; a segment fills an aligned run
	slots      int
	depth      uint8
	generation uint32 // a segment of another generation is shared with a clone
}

type segment struct {
	slots      []slot // a power of two, and less than segmentSlots only at depth 0
	used       uint16
	depth      uint8
	generation uint32
}

const (
	segmentSlots = 1 << 10
	leastSlots   = 4
)

// A Hash is the hash of a name.
type Hash uint32

var seed = maphash.MakeSeed()

// HashOf hashes a name.
//
// The bits that choose a segment are bent by x → (2x + x²) / 3, which makes
// the first segment twice as likely as the last. With even odds all segments
// would split at about the same time, and the bytes a row would swing by a
// factor of two as a Dict grows.
func HashOf(name []byte) Hash {
	h := maphash.Bytes(seed, name)
	x := h >> 32
	bent := (2*x + x*x>>32) / 3
	return Hash(bent&^(segmentSlots-1) | h&(segmentSlots-1))
}

// A slot is a hash and a row's ID plus one, or 0 if it is empty.
type slot uint64

func newSlot(h Hash, id ID) slot { return slot(h)<<32 | slot(id+1) }
func (s slot) hash() Hash        { return Hash(s >> 32) }
func (s slot) id() ID            { return ID(s) - 1 }

func (x *hashIndex) entry(h Hash) int { return int(uint64(h) << (x.depth & 63) >> 32) }

func (x *hashIndex) segment(h Hash) *segment { return x.directory[x.entry(h)] }

// install makes seg the segment of h, and of all hashes that share its bits.
func (x *hashIndex) install(h Hash, seg *segment) *segment {
	run := 1 << (x.depth - seg.depth)
	for i := range run {
		x.directory[x.entry(h)&^(run-1)+i] = seg
	}
	return seg
}

func (x *hashIndex) edit(h Hash) *segment {
	seg := x.segment(h)
	if seg.generation == x.generation {
		return seg
	}
	return x.install(h, &segment{slices.Clone(seg.slots), seg.used, seg.depth, x.generation})
}

func (x *hashIndex) newSegment(slots int, depth uint8) *segment {
	x.slots += slots
	return &segment{slots: make([]slot, slots), depth: depth, generation: x.generation}
}

func (x *hashIndex) insert(s slot) {
	if x.directory == nil {
		x.directory = []*segment{x.newSegment(leastSlots, 0)}
	}
	seg := x.edit(s.hash())
	for int(seg.used) >= len(seg.slots)*7/8 {
		if len(seg.slots) < segmentSlots {
			x.rebuild(s.hash(), 2*len(seg.slots), 0, seg)
		} else {
			x.split(s.hash(), seg)
		}
		seg = x.segment(s.hash())
	}
	seg.put(s)
}

// rebuild replaces the segments old, which cover h, with a single one.
func (x *hashIndex) rebuild(h Hash, slots int, depth uint8, old ...*segment) {
	seg := x.newSegment(slots, depth)
	for _, o := range old {
		x.slots -= len(o.slots)
		for _, s := range o.slots {
			if s != 0 {
				seg.put(s)
			}
		}
	}
	x.install(h, seg)
}

// split reuses seg for the lower half of its hashes, so it leaves no garbage.
func (x *hashIndex) split(h Hash, seg *segment) {
	if seg.depth == x.depth {
		doubled := make([]*segment, 2*len(x.directory))
		for i := range doubled {
			doubled[i] = x.directory[i/2]
		}
		x.directory = doubled
		x.depth++
	}
	old := [segmentSlots]slot(seg.slots)
	clear(seg.slots)
	seg.used = 0
	seg.depth++
	bit := Hash(1) << (32 - seg.depth)
	x.install(h|bit, x.newSegment(segmentSlots, seg.depth))
	for _, s := range &old {
		if s != 0 {
			x.segment(s.hash()).put(s)
		}
	}
}

func (x *hashIndex) replace(old, with slot) {
	seg := x.edit(old.hash())
	seg.slots[seg.find(old)] = with
}

func (x *hashIndex) remove(s slot) {
	h := s.hash()
	seg := x.edit(h)
	seg.removeAt(seg.find(s))
	switch size := len(seg.slots); {
	case int(seg.used) >= size/4:
	case seg.depth == 0:
		if size > leastSlots {
			x.rebuild(h, size/2, 0, seg)
		}
	default:
		buddy := x.segment(h ^ 1<<(32-seg.depth))
		if buddy.depth == seg.depth && int(seg.used+buddy.used) < size*5/8 {
			x.rebuild(h, size, seg.depth-1, seg, buddy)
		}
	}
}

func (x *hashIndex) memory() int {
	return (x.slots+len(x.directory))*8 + (x.slots/segmentSlots+1)*int(unsafe.Sizeof(segment{}))
}

func (g *segment) put(s slot) {
	mask := len(g.slots) - 1
	i := int(s.hash()) & mask
	for g.slots[i] != 0 {
		i = (i + 1) & mask
	}
	g.slots[i] = s
	g.used++
}

func (g *segment) find(s slot) int {
	mask := len(g.slots) - 1
	i := int(s.hash()) & mask
	for g.slots[i] != s {
		i = (i + 1) & mask
	}
	return i
}

// removeAt closes the gap by moving later slots back, so there are no tombstones.
func (g *segment) removeAt(hole int) {
	mask := len(g.slots) - 1
	for i := (hole + 1) & mask; g.slots[i] != 0; i = (i + 1) & mask {
		if fromHome := (i - int(g.slots[i].hash())) & mask; fromHome >= (i-hole)&mask {
			g.slots[hole], hole = g.slots[i], i
		}
	}
	g.slots[hole] = 0
	g.used--
}
