package importer

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"slices"
)

// A Repeat is a row whose member an earlier row has too.
type Repeat struct {
	Member          string
	Line, FirstLine int
}

const (
	mostRepeats = 3 // that are named

	buckets   = 256
	entrySize = 16 // a member's hash, and its line
	blockSize = 256 * entrySize
)

// A memberCounter counts the different members of a file, and finds the first repeats.
//
// Its memory must not grow with the file. So it deals the members' hashes into
// buckets, moves each bucket's full blocks to a temporary file, and at the end
// counts one bucket at a time.
type memberCounter struct {
	seed    maphash.Seed
	buckets [buckets]struct {
		stored []int64 // the offsets of its blocks in the file
		last   []byte
	}
	file temporary
	size int64
	err  error
}

func newMemberCounter() *memberCounter { return &memberCounter{seed: maphash.MakeSeed()} }

func (c *memberCounter) add(member string, line int) {
	hash := maphash.String(c.seed, member)
	b := &c.buckets[hash%buckets]
	b.last = binary.NativeEndian.AppendUint64(binary.NativeEndian.AppendUint64(b.last, hash), uint64(line))
	if len(b.last) == blockSize {
		c.store(b.last)
		b.stored, b.last = append(b.stored, c.size), b.last[:0]
		c.size += blockSize
	}
}

func (c *memberCounter) store(block []byte) {
	if c.err == nil && c.file.File == nil {
		c.file, c.err = newTemporary()
	}
	if c.err == nil {
		_, c.err = c.file.Write(block)
	}
}

// count returns the number of members, and the first repeats without their names.
func (c *memberCounter) count() (members int, repeats []Repeat, err error) {
	if c.err != nil {
		return 0, nil, c.err
	}
	firstLines := map[uint64]int{}
	see := func(block []byte) {
		for entry := range slices.Chunk(block, entrySize) {
			hash, line := binary.NativeEndian.Uint64(entry), int(binary.NativeEndian.Uint64(entry[8:]))
			first, seen := firstLines[hash]
			if !seen {
				firstLines[hash] = line
			} else if len(repeats) < mostRepeats || line < repeats[mostRepeats-1].Line {
				repeats = append(repeats, Repeat{Line: line, FirstLine: first})
				slices.SortFunc(repeats, func(a, b Repeat) int { return cmp.Compare(a.Line, b.Line) })
				repeats = repeats[:min(len(repeats), mostRepeats)]
			}
		}
	}
	block := make([]byte, blockSize)
	for _, b := range &c.buckets {
		clear(firstLines)
		for _, offset := range b.stored {
			if _, err := c.file.ReadAt(block, offset); err != nil {
				return 0, nil, err
			}
			see(block)
		}
		see(b.last)
		members += len(firstLines)
	}
	return members, repeats, nil
}
