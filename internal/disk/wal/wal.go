// Package wal writes and reads the segments of the log. Integers are
// little-endian, and checksums are CRC-32C.
//
//	segment  header (the directory's id, the segment's number), records, zeros
//	record   uint32  checksum of the next 24 bytes, seeded with the directory's id
//	         uint32  length of the payload
//	         uint32  checksum of the payload
//	         uint64  sequence number, one more than the record's before
//	         uint64  last sequence number that was synced when this was written
//	         payload
//
// A power cut can leave good records behind a hole, so a record after a bad one
// proves no damage. Its synced number does: Scan looks for those, and the seed
// keeps a user's value from passing for a record there.
package wal

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/tiebreakdb/tiebreak/internal/disk/header"
)

// MaxPayload is the length of the longest payload.
const MaxPayload = math.MaxInt32

// Offsets in a record.
const (
	lengthAt   = 4
	checksumAt = 8
	seqAt      = 12
	syncedAt   = 20
	// HeaderSize is what a record adds to its payload.
	HeaderSize = 28
)

var (
	format = header.Format{Name: "log segment", Magic: "TIEBKLOG", Version: 1, Fields: 2}
	le     = binary.LittleEndian
)

// EmptySize is the length of a segment with no records.
func EmptySize() int64 { return int64(format.Size()) }

// An ID tells a segment from every other.
type ID struct {
	Dir    uint64
	Number uint64
}

func (id ID) checksum(head []byte) uint32 {
	return crc32.Update(uint32(id.Dir), header.Table, head[lengthAt:HeaderSize])
}

// Frame completes what a record's header says of its payload, which follows
// HeaderSize bytes of any value. It needs no place in the log, and so no lock.
func Frame(record []byte) {
	payload := record[HeaderSize:]
	le.PutUint32(record[lengthAt:], uint32(len(payload)))
	le.PutUint32(record[checksumAt:], header.Checksum(payload))
}
