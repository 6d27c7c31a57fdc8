package skiplist

import (
	"math"
	"unsafe"
)

// A tally is a count for each link of a block.
type tally [blockSize]uint32

// firstOfEight[n] masks the first n of eight counts.
var firstOfEight = func() (masks [8][8]uint32) {
	for n := range masks {
		for i := range n {
			masks[n][i] = math.MaxUint32
		}
	}
	return masks
}()

// before returns the sum of the counts before link i. It is most of the work of
// a rank, so it adds them two at a time, and masks the last few instead of
// branching on their number.
func (t *tally) before(i uint8) uint32 {
	groups, last := (*[blockSize / 8][4]uint64)(unsafe.Pointer(t)), i%blockSize/8
	g, mask := &groups[last], (*[4]uint64)(unsafe.Pointer(&firstOfEight[i%8]))
	pair := g[0]&mask[0] + g[1]&mask[1] + g[2]&mask[2] + g[3]&mask[3]
	for j := range last {
		g = &groups[j]
		pair += g[0] + g[1] + g[2] + g[3]
	}
	return uint32(pair) + uint32(pair>>32)
}

// total returns the sum of the counts of n links, at least one.
func (t *tally) total(n int32) uint32 { return t.before(uint8(n-1)) + t[n-1] }
