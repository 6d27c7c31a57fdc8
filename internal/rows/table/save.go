package table

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A saved row is its name, its words and its texts. A saved table is a list of
// its ranked rows, in order, and then a list of the others. In a closed period, an
// empty name alone stands for an erased row, and keeps the origins of those behind
// it. At wire.Level1 a closed period has no second list.
//
// The number that a row has in its Roster is not saved. The word of a named group
// is saved as the place of its name in the list that Roster.Save writes.

// Saved says where in the saved list of a Roster each number is. It is nil if
// each is at its own place.
type Saved []Row

// Word returns what to save for a word that is unset or a number.
func (s Saved) Word(word int64) int64 {
	if s == nil || word == number.Unset {
		return word
	}
	return int64(s[word])
}

// Save writes a list of the names. Adding them to a new Roster in that order
// gives them the numbers that the result says.
func (r *Roster) Save(e *wire.Encoder) (saved Saved) {
	if r != nil && r.Len() < int(r.names.Limit()) {
		saved = make(Saved, r.names.Limit())
	}
	e.Len(r.Len())
	var buf dict.NameBuffer
	var next Row
	for n := range r.Numbers {
		e.Bytes(r.Name(n, &buf))
		if saved != nil {
			saved[n] = next
		}
		next++
	}
	return saved
}

// Save writes the rows of a period. groups is from the Roster of its named groups.
func (t *Table) Save(e *wire.Encoder, closed bool, groups Saved) {
	s := saver{Table: t, e: e, groups: groups}
	s.ranked()
	if !closed || e.Level() >= wire.Level2 {
		s.unranked()
	}
}

type saver struct {
	*Table
	e      *wire.Encoder
	groups Saved
	name   dict.NameBuffer
	words  Words
}

func (s *saver) ranked() {
	n := s.Len(All)
	if n == 0 {
		s.e.Len(0)
		return
	}
	s.e.Len(s.Origin(n-1) + 1)
	var buf [32]Row
	for from, written := 0, 0; from < n && s.e.Err() == nil; from += len(buf) {
		chunk := buf[:min(len(buf), n-from)]
		s.Fill(All, chunk, from)
		s.TouchRows(chunk)
		for i, r := range chunk {
			for origin := s.Origin(from + i); written < origin; written++ {
				s.e.Bytes(nil)
			}
			s.row(r)
			written++
		}
	}
}

func (s *saver) unranked() {
	left := s.Size() - s.Len(All)
	s.e.Len(left)
	for r := range s.Each {
		if left == 0 {
			return
		}
		if !s.Ranked(r) {
			s.row(r)
			left--
		}
	}
}

func (s *saver) row(r Row) {
	s.e.Bytes(s.Name(r, &s.name))
	words := s.Words(r, &s.words)
	for _, g := range s.layout.Groups {
		if g.Named {
			words[g.Word] = s.groups.Word(words[g.Word])
		}
	}
	for _, word := range words {
		s.e.Int(word)
	}
	for i := range s.layout.Texts {
		s.e.String(s.Text(r, i))
	}
}
