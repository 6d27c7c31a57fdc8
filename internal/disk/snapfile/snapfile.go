// Package snapfile stores a stream of bytes, the saved state, as a bbolt file.
//
//	bucket "chunks"    key: uint64, big-endian, from 0
//	                   value: uint32 checksum, then up to 64,000 bytes of the stream
//	bucket "manifest"  key "manifest", written last: a header with the directory's
//	                   id, the snapshot's number, the sequence number of its last
//	                   record, and the count of chunks
//	after bbolt's last page: a footer, in the form of a header, with the length
//	                   and the checksum of all before it
//
// bbolt trusts its pages. A truncated file kills it with SIGBUS, a flipped page
// number can send it round a cycle until the stack overflows, and a bad meta
// page silently opens the commit before. So the footer is checked before
// bbolt sees the file.
package snapfile

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"runtime/debug"

	"github.com/tiebreakdb/tiebreak/internal/disk/header"
)

const (
	// chunkSize leaves room for bbolt's own bytes, so that chunks fill whole pages.
	chunkSize    = 64_000
	checksumSize = 4
)

var (
	manifestFormat = header.Format{Name: "snapshot", Magic: "TIEBKMAN", Version: 1, Fields: 4}
	footerFormat   = header.Format{Name: "snapshot", Magic: "TIEBKSNP", Version: 1, Fields: 2}

	chunksName   = []byte("chunks")
	manifestName = []byte("manifest")
)

// A Manifest places a snapshot in the history of a directory.
type Manifest struct {
	Dir    uint64
	Number uint64
	Seq    uint64 // of the last record that the snapshot holds
}

func chunkKey(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

// checksum returns the checksum of the first length bytes of a file.
func checksum(file io.ReaderAt, length int64) (uint64, error) {
	sum := crc32.New(header.Table)
	_, err := io.CopyBuffer(sum, io.NewSectionReader(file, 0, length), make([]byte, chunkSize))
	return uint64(sum.Sum32()), err
}

// guard calls into bbolt, which reads through a memory map: there a bad sector
// is a fault and not an error.
func guard(call func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = header.Damaged("the snapshot cannot be read: %v", cause)
		}
	}()
	return call()
}
