package dict

import (
	"iter"
	"slices"
	"unsafe"

	current "github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// A Hash is the hash of a name.
type Hash uint32

// HashOf hashes a name as rows/dict does, so that a scan can go on from one to the other.
func HashOf(name []byte) Hash { return Hash(current.HashOf(name)) }

// A hashIndex finds a row by the hash of its name. It is an extendible hash
// table: the top bits of a hash choose a segment. A full segment splits and two
// sparse ones merge, so no change moves more than a segment's slots, and none
// has to look at a row.
type hashIndex struct {
	directory paged.Slice[*segment] // 1<<depth links; a segment fills an aligned run
	epochs    *paged.Epochs
	slots     int
	depth     uint8
}

func (x *hashIndex) link(h Hash) int { return int(uint64(h) << (x.depth & 63) >> 32) }

func (x *hashIndex) segment(h Hash) *segment { return x.directory.Items[x.link(h)] }

func (x *hashIndex) segments() iter.Seq[*segment] {
	return func(yield func(*segment) bool) {
		links := x.directory.Items
		for i := 0; i < len(links) && yield(links[i]); {
			i += 1 << (x.depth - links[i].depth)
		}
	}
}

// install makes a segment of the given slots the one for h, and for all the
// hashes that share its first depth bits.
func (x *hashIndex) install(h Hash, depth uint8, slots []slot) *segment {
	seg := &segment{slots: slots, born: x.epochs.Now(), prefix: h &^ (1<<(32-depth) - 1), depth: depth}
	run := x.directory.Edit(x.epochs)[x.link(seg.prefix):][:1<<(x.depth-depth)]
	for i := range run {
		run[i] = seg
	}
	x.slots += len(slots)
	return seg
}

func (x *hashIndex) installCopy(of *segment) *segment {
	seg := x.install(of.prefix, of.depth, slices.Clone(of.slots))
	seg.used = of.used
	return seg
}

func (x *hashIndex) drop(seg *segment) {
	x.slots -= len(seg.slots)
	x.epochs.Drop(seg.born, len(seg.slots)*slotBytes)
}

func (x *hashIndex) edit(h Hash) *segment {
	seg := x.segment(h)
	if !x.epochs.Shared(seg.born) {
		return seg
	}
	x.drop(seg)
	return x.installCopy(seg)
}

func (x *hashIndex) insert(e entry) {
	if len(x.directory.Items) == 0 {
		x.directory.Append(x.epochs, nil)
		x.install(0, 0, make([]slot, leastSlots))
	}
	seg := x.edit(e.hash)
	for int(seg.used) >= len(seg.slots)*7/8 || !fits(e.id, seg.depth) {
		if len(seg.slots) < segmentSlots {
			x.rebuild(2*len(seg.slots), 0, seg)
		} else {
			x.split(seg)
		}
		seg = x.segment(e.hash)
	}
	seg.put(e)
}

// rebuild replaces one segment, or two neighbours, with a single one.
func (x *hashIndex) rebuild(slots int, depth uint8, old ...*segment) {
	seg := x.install(old[0].prefix, depth, make([]slot, slots))
	for _, o := range old {
		x.drop(o)
		for e := range o.entries() {
			seg.put(e)
		}
	}
}

// split reuses seg for the lower half of its hashes, so it leaves no garbage.
func (x *hashIndex) split(seg *segment) {
	if seg.depth == x.depth {
		doubled := make([]*segment, 2*len(x.directory.Items))
		for i := range doubled {
			doubled[i] = x.directory.Items[i/2]
		}
		x.directory.Replace(x.epochs, doubled)
		x.depth++
	}
	slots := [segmentSlots]slot(seg.slots)
	old := segment{slots: slots[:], prefix: seg.prefix, depth: seg.depth}
	clear(seg.slots)
	seg.used = 0
	seg.depth++
	x.install(seg.prefix|1<<(32-seg.depth), seg.depth, make([]slot, segmentSlots))
	for e := range old.entries() {
		x.segment(e.hash).put(e)
	}
}

// renumber gives an entry a lower ID.
func (x *hashIndex) renumber(e entry, id ID) {
	seg := x.edit(e.hash)
	seg.slots[seg.seek(e.hash, seg.encode(e))].set(seg.encode(entry{e.hash, id}))
}

func (x *hashIndex) remove(e entry) {
	seg := x.edit(e.hash)
	seg.remove(e)
	switch size := len(seg.slots); {
	case int(seg.used) >= size/4:
	case seg.depth == 0:
		if size > leastSlots {
			x.rebuild(size/2, 0, seg)
		}
	default:
		buddy, depth := x.segment(e.hash^1<<(32-seg.depth)), seg.depth-1
		if buddy.depth == seg.depth && int(seg.used+buddy.used) < size*5/8 && seg.fitsAt(depth) && buddy.fitsAt(depth) {
			x.rebuild(size, depth, seg, buddy)
		}
	}
}

func (x *hashIndex) clone(epochs *paged.Epochs) hashIndex {
	c := hashIndex{directory: x.directory.Clone(epochs), epochs: epochs, depth: x.depth}
	for seg := range x.segments() {
		c.installCopy(seg)
	}
	return c
}

func (x *hashIndex) memory() int {
	return x.slots*slotBytes + x.directory.Memory() + (x.slots/segmentSlots+1)*int(unsafe.Sizeof(segment{}))
}
