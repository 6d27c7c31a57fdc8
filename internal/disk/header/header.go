// Package header writes and reads the few bytes by which every stored file says
// what it is. Integers are little-endian.
//
//	magic    8 bytes
//	version  uint32, a wire.Level
//	fields   uint64 each; how many is up to the format
//	checksum uint32, of all the above
package header

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

const (
	magicSize = 8
	headSize  = magicSize + 4
)

// Table selects CRC-32C, the checksum of every stored format.
var Table = crc32.MakeTable(crc32.Castagnoli)

// Checksum returns the CRC-32C of b.
func Checksum(b []byte) uint32 { return crc32.Checksum(b, Table) }

// Damaged returns an error of the kind fault.ErrDamaged.
func Damaged(format string, args ...any) error {
	return fault.New(fault.ErrDamaged, fmt.Sprintf(format, args...))
}

// A Format is one kind of file.
type Format struct {
	Name    string     // for messages
	Magic   string     // of 8 bytes
	Version wire.Level // that Append writes
	Fields  int
}

// At returns the format as it is written at a level.
func (f Format) At(level wire.Level) Format {
	f.Version = level
	return f
}

// Level returns the level in a header that Parse has accepted.
func Level(b []byte) wire.Level { return wire.Level(binary.LittleEndian.Uint32(b[magicSize:])) }

// Size returns the length of the format's header.
func (f Format) Size() int { return headSize + 8*f.Fields + 4 }

// Append appends a header with the given fields to dst.
func (f Format) Append(dst []byte, fields ...uint64) []byte {
	start := len(dst)
	dst = binary.LittleEndian.AppendUint32(append(dst, f.Magic...), uint32(f.Version))
	for _, field := range fields {
		dst = binary.LittleEndian.AppendUint64(dst, field)
	}
	return binary.LittleEndian.AppendUint32(dst, Checksum(dst[start:]))
}

// Parse reads a header that is all of b. A level that this program cannot read
// is no damage, and gets an error of the kind fault.ErrInvalid.
func (f Format) Parse(b []byte, fields ...*uint64) error {
	end := len(b) - 4
	switch {
	case len(b) == 0:
		return Damaged("the file is empty")
	case end < headSize || string(b[:magicSize]) != f.Magic:
		return Damaged("the file is cut short, overwritten or not a Tiebreak %s", f.Name)
	case binary.LittleEndian.Uint32(b[end:]) != Checksum(b[:end]):
		return Damaged("the file's header fails its checksum")
	}
	if err := Level(b).Check(f.Name); err != nil {
		return err
	}
	if len(b) != f.Size() {
		return Damaged("the file's header has the wrong length")
	}
	for i, field := range fields {
		*field = binary.LittleEndian.Uint64(b[headSize+8*i:])
	}
	return nil
}
