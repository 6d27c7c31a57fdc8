package state

import (
	"hash/crc32"
	"math/bits"

	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A Checksum sums up a State's history since it reached wire.Level2: the outcome of
// each operation and, on a node of a cluster, each entry of the log. Two nodes that
// have applied the same entries and have different checksums hold different data.
//
// Nodes of different releases compare checksums, so how one is computed is part
// of the level, and never changes.
type Checksum uint64

// With returns the checksum that follows c after a word. For one word it maps no
// two checksums to the same, so a difference never goes away.
func (c Checksum) With(word int64) Checksum {
	const odd = 0x9e3779b97f4a7c15
	return Checksum(bits.RotateLeft64((uint64(c)^uint64(word))*odd, 29) + 1)
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Digest returns the word that stands for b in a Checksum.
func Digest(b []byte) int64 { return int64(len(b))<<32 | int64(crc32.Checksum(b, castagnoli)) }

// Checksum returns the State's checksum.
func (s *State) Checksum() Checksum { return s.checksum }

// SetChecksum changes the State's checksum. Below wire.Level2, where a snapshot
// could not save it, it stays 0.
func (s *State) SetChecksum(c Checksum) {
	if s.level >= wire.Level2 {
		s.checksum = c
	}
}

func (c *Checksum) code(codec *wire.Codec) {
	if codec.Level() >= wire.Level2 {
		word := int64(*c)
		wire.Int(codec, &word)
		*c = Checksum(word)
	}
}
