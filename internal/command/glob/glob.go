// Package glob matches the patterns of Redis's KEYS and SCAN MATCH.
//
//	?       any one byte
//	*       any run of bytes
//	[a-cx]  one byte of a class; [^a-cx] one byte outside it
//	\x      the byte x, also inside a class
//
// As in Redis, no pattern is malformed: a class that is never closed runs to
// the end of the pattern, and a backslash at the end stands for itself.
//
// A matcher that backtracks can take as many steps as the pattern's length
// times the text's. This one reads each byte of the text once. It keeps a set of
// bits, where bit i says that the text so far matches the pattern's first i
// elements, and moves 64 of them in one step.
package glob

import (
	"bytes"
	"fmt"
)

// maxTail bounds a pattern from its first special byte on, and so the work for
// each byte of a text.
const maxTail = 64 << 10

var errTooLong = fmt.Errorf("the pattern is too long: from its first *, ?, [ or \\ it may have %d bytes", maxTail)

// A Pattern is a compiled pattern. It is safe for concurrent use.
type Pattern struct {
	prefix       []byte // what precedes the first special byte
	matchesEmpty bool

	// The rest is elements, which each match one byte, and stars.
	elements int
	lastStar int      // how many elements precede the last star, or -1
	stars    []uint64 // bit i: a star follows the first i elements
	admits   []uint64 // for each byte, as many words as stars; bit i+1: element i matches it
}

// Compile prepares a pattern, which it borrows.
func Compile(pattern []byte) (*Pattern, error) {
	split := bytes.IndexAny(pattern, `*?[\`)
	if split < 0 {
		split = len(pattern)
	}
	tail := pattern[split:]
	if len(tail) > maxTail {
		return nil, errTooLong
	}
	words := len(tail)/64 + 1
	p := &Pattern{prefix: pattern[:split], lastStar: -1, stars: make([]uint64, words)}
	// Redis matches the empty name by a lone star, but not by several.
	p.matchesEmpty = len(pattern) == 0 || string(pattern) == "*"
	for len(tail) > 0 {
		if tail[0] == '*' {
			p.stars[p.elements/64] |= 1 << (p.elements % 64)
			p.lastStar, tail = p.elements, tail[1:]
			continue
		}
		if p.admits == nil {
			p.admits = make([]uint64, 256*words)
		}
		var set byteSet
		tail = set.parse(tail)
		p.elements++
		for b, admitted := range &set {
			if admitted {
				p.admits[b*words+p.elements/64] |= 1 << (p.elements % 64)
			}
		}
	}
	return p, nil
}

// Match reports whether all of text matches the pattern.
func (p *Pattern) Match(text []byte) bool {
	if len(text) == 0 {
		return p.matchesEmpty
	}
	text, ok := bytes.CutPrefix(text, p.prefix)
	if !ok || len(text) < p.elements || p.lastStar < 0 && len(text) > p.elements {
		return false
	}
	if p.lastStar < 0 {
		return p.reaches(text, 0, p.elements)
	}
	// What follows the last star can only match the end of the text.
	end := len(text) - (p.elements - p.lastStar)
	return p.reaches(text[end:], p.lastStar, p.elements) && p.reaches(text[:end], 0, p.lastStar)
}

// reaches reports whether some start of text matches the elements from up to but
// excluding to, with the stars between them and before them.
func (p *Pattern) reaches(text []byte, from, to int) bool {
	if from == to {
		return true
	}
	words := len(p.stars)
	matched := make([]uint64, 4) // on the stack
	if words > len(matched) {
		matched = make([]uint64, words)
	}
	low := from / 64 // only the words from low to high matter
	high := low
	matched[low] = 1 << (from % 64)
	for _, b := range text {
		admits := p.admits[int(b)*words:][:words]
		if matched[high]>>63 != 0 {
			high++
		}
		var carry uint64
		for i := low; i <= high; i++ {
			before := matched[i]
			stay := before & p.stars[i]
			matched[i], carry = (before<<1|carry)&admits[i]|stay, before>>63
			if stay != 0 {
				low = i // Whatever an earlier star could still take, this one can take too.
			}
		}
		for matched[high] == 0 {
			if high == low {
				return false
			}
			high--
		}
		if matched[to/64]>>(to%64)&1 != 0 {
			return true
		}
	}
	return false
}

// A byteSet is the bytes that one element matches.
type byteSet [256]bool

// parse reads the element that starts pattern, and returns what follows it.
func (s *byteSet) parse(pattern []byte) (rest []byte) {
	switch c := pattern[0]; {
	case c == '?':
		s.invert()
	case c == '[':
		return s.parseClass(pattern[1:])
	case c == '\\' && len(pattern) > 1:
		s[pattern[1]] = true
		return pattern[2:]
	default:
		s[c] = true
	}
	return pattern[1:]
}

// parseClass is parse for what follows an opening bracket.
func (s *byteSet) parseClass(class []byte) (rest []byte) {
	class, negated := bytes.CutPrefix(class, []byte("^"))
	for len(class) > 0 && class[0] != ']' {
		switch c := class[0]; {
		case c == '\\' && len(class) > 1:
			s[class[1]], class = true, class[2:]
		case len(class) > 2 && class[1] == '-':
			for b := int(min(c, class[2])); b <= int(max(c, class[2])); b++ {
				s[b] = true
			}
			class = class[3:]
		default:
			s[c], class = true, class[1:]
		}
	}
	if negated {
		s.invert()
	}
	return bytes.TrimPrefix(class, []byte("]"))
}

func (s *byteSet) invert() {
	for b := range s {
		s[b] = !s[b]
	}
}
