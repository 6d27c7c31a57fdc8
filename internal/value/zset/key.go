package zset

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// A member's key in the index is its score and, where there is room, the start
// of its name. Members with equal scores are common, and without the name each
// step of a search among them would wait for a row. See BenchmarkShapes.

// floatKey maps scores to integers of the same order, with one for both zeros.
func floatKey(score float64) uint64 { return uint64(number.FloatValue(score+0).Word) + 1<<63 }

// scoreKey returns the least key of a score, and how many bits of a name may be
// added to it. Between the floatKeys of two whole numbers lie those of all the
// fractions. These are squeezed into the upper half of that gap, which leaves
// the lower half to the names.
func scoreKey(score float64) (key uint64, nameBits int) {
	if math.Abs(score) >= wholeLimit {
		return floatKey(score), 0
	}
	whole := math.Floor(score)
	key = floatKey(whole)
	half := (floatKey(whole+1) - key) / 2
	if score == whole {
		return key, bits.Len64(half) - 1
	}
	return key + half + (floatKey(score)-key)/2, 0
}

func (x *indexed) key(member []byte, score float64) uint64 {
	key, nameBits := scoreKey(score)
	return key + abbreviate(member, x.prefix, nameBits)
}

// abbreviate returns n bits that order names as far as they can. It leaves out a
// prefix that most names are expected to have, and spends 4 bits on a digit and
// 10 on any other byte.
func abbreviate(name, prefix []byte, n int) (code uint64) {
	rest, ok := bytes.CutPrefix(name, prefix)
	if !ok && bytes.Compare(name, prefix) < 0 {
		return 0
	}
	if !ok {
		return 1<<n - 1
	}
	used := 0
	if digits, ok := eightDigits(rest); ok {
		code, used, rest = digits<<32, 32, rest[8:]
	}
	for ; used < n && len(rest) > 0; rest = rest[1:] {
		switch b := uint64(rest[0]); {
		case b-'0' <= 9:
			code |= (b - '0' + 1) << 60 >> (used & 63)
			used += 4
		case b < '0':
			code |= b << 54 >> (used & 63)
			used += 10
		default:
			code |= (11<<6 + b - '9') << 54 >> (used & 63)
			used += 10
		}
	}
	return code >> (64 - n)
}

// eightDigits returns the codes of the first 8 bytes at once, if all are digits.
func eightDigits(name []byte) (code uint64, ok bool) {
	const each = 0x0101010101010101
	if len(name) < 8 {
		return 0, false
	}
	values := binary.BigEndian.Uint64(name) ^ '0'*each
	code = values + each
	code = (code | code>>4) & 0x00ff00ff00ff00ff
	code = (code | code>>8) & 0x0000ffff0000ffff
	return (code | code>>16) & math.MaxUint32, (values|(values+6*each))&(0xf0*each) == 0
}

// choosePrefix returns what a sample of the names all start with, less any digits
// at its end, in which later names are likely to differ.
func choosePrefix(rows *dict.Dict) []byte {
	const samples = packedMembers
	if rows.Len() < samples {
		return nil // too few to judge by
	}
	var buf dict.NameBuffer
	prefix := rows.Name(0, nil)
	for i := range dict.ID(samples) {
		name, n := rows.Name(i*(rows.Limit()/samples), &buf), 0
		for n < min(len(name), len(prefix)) && name[n] == prefix[n] {
			n++
		}
		prefix = prefix[:n]
	}
	return bytes.Clone(bytes.TrimRight(prefix[:min(len(prefix), math.MaxUint8)], "0123456789"))
}
