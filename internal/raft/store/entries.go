package store

import (
	"os"
	"slices"

	"github.com/hashicorp/raft"
)

// cacheBytes is how much of the log's end stays in memory, which spares the
// followers that keep up a read of the disk.
const cacheBytes = 2 << 20

// A segment is one file of the log, open for reading.
type segment struct {
	first uint64 // the number of its first record
	file  *os.File
	end   int64 // of its last record
}

// An entry says where an entry of the log is.
type entry struct {
	term     uint64
	segment  *segment
	offset   int64 // of the record's payload
	length   int32
	checksum uint32
	before   int64     // bytes of the entries before it, counted from any start
	cached   *raft.Log // may be nil
}

// entries are a run of the log with no gap.
type entries struct {
	first    uint64 // the index of list[0]
	list     []entry
	uncached uint64 // no entry before this index is cached
}

// last returns the last index, or 0 if there is no entry.
func (es *entries) last() uint64 {
	if len(es.list) == 0 {
		return 0
	}
	return es.first + uint64(len(es.list)) - 1
}

func (es *entries) at(index uint64) *entry {
	if index < es.first || index-es.first >= uint64(len(es.list)) {
		return nil
	}
	return &es.list[index-es.first]
}

// put makes e the last entry. If that would leave a gap, it is the only one.
func (es *entries) put(index uint64, e entry) {
	if previous := es.at(index - 1); previous != nil {
		e.before = previous.before + int64(previous.length)
		es.dropFrom(index)
	} else {
		es.first, es.list = index, nil
	}
	es.list = append(es.list, e)
	es.uncached = min(max(es.uncached, es.first), index)
	for ; es.uncached < index && e.before-es.at(es.uncached).before > cacheBytes; es.uncached++ {
		es.at(es.uncached).cached = nil
	}
}

func (es *entries) dropFrom(index uint64) {
	if index <= es.last() {
		keep := max(index, es.first) - es.first
		clear(es.list[keep:])
		es.list = es.list[:keep]
	}
}

func (es *entries) dropThrough(index uint64) {
	if index >= es.first {
		drop := min(index-es.first+1, uint64(len(es.list)))
		es.first, es.list = index+1, slices.Clone(es.list[drop:])
	}
}

func (es *entries) bytesAfter(index uint64) int64 {
	next := es.at(max(index+1, es.first))
	if next == nil {
		return 0
	}
	last := es.at(es.last())
	return last.before + int64(last.length) - next.before
}
