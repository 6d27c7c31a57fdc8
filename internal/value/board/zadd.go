package board

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// translate returns the write that ZADD's flags stand for.
func translate(flags zset.Flags) (verb Verb, when Condition, err error) {
	switch {
	case flags&zset.Increment != 0 && flags&(zset.OnlyGreater|zset.OnlyLess) != 0:
		err = fault.Invalid("INCR with GT or LT is refused on a board")
	case flags&zset.Increment != 0:
		verb = Add
	case flags&zset.OnlyGreater != 0:
		verb = Max
	case flags&zset.OnlyLess != 0:
		verb = Min
	}
	switch {
	case flags&zset.OnlyNew != 0:
		when = IfNew
	case flags&zset.OnlyExisting != 0:
		when = IfExists
	}
	return verb, when, err
}

// fillScoreEdit makes e the edit that a pair of ZADD stands for.
func (s *schema) fillScoreEdit(e *edit, verb Verb, p *zset.Pair) error {
	if err := CheckName("a member", p.Member); err != nil {
		return err
	}
	text := p.Text
	if len(text) == 0 {
		text = number.AppendFloat(nil, p.Score)
	}
	return s.fillEdit(e, verb, s.def.Terms[0].Field, text)
}

// Add is ZADD: it writes all pairs, from left to right, or none. It also
// reports whether any period has changed.
func (s *Scores) Add(pairs []zset.Pair, flags zset.Flags) (did zset.Added, changed bool, err error) {
	wr := (*Board)(s).newWriter()
	defer wr.release()
	verb, when, err := translate(flags)
	if err == nil && len(pairs) > 1 {
		err = wr.rehearsePairs(pairs, verb, when)
	}
	if err != nil {
		return did, false, err
	}
	first, edits := &wr.plans[0], wr.edits[:1]
	for i := range pairs {
		p := &pairs[i]
		if err := s.schema.fillScoreEdit(&edits[0], verb, p); err != nil {
			return did, changed, err
		}
		if err := wr.plan(p.Member, dict.HashOf(p.Member), edits, when); err != nil {
			return did, changed, err
		}
		existed := first.member.exists
		differs, some := wr.carryOut(edits, nil)
		changed = changed || some
		if differs {
			did.Changed++
			if !existed {
				did.New++
			}
		}
		did.Applied = first.applies && first.member.exists
		if did.Applied {
			did.Score = s.scoreOf(first.member.words[s.field()])
		}
	}
	return did, changed, nil
}

// rehearsePairs returns the error that writing several pairs would run into midway:
// a score that does not fit, or a team's total that leaves the range.
func (wr *writer) rehearsePairs(pairs []zset.Pair, verb Verb, when Condition) error {
	s, edits := wr.board.schema, make([]edit, len(pairs))
	for i := range pairs {
		if err := s.fillScoreEdit(&edits[i], verb, &pairs[i]); err != nil {
			return err
		}
	}
	if s.teams == nil {
		return nil
	}
	wr.rehearsed = map[rehearsedRow][]int64{}
	defer func() { wr.rehearsed = nil }()
	for i := range pairs {
		if err := wr.rehearse(pairs[i].Member, edits[i:i+1], when); err != nil {
			return err
		}
	}
	return nil
}

// Adopt writes the members of a sorted set into b, which is new and is to be
// dropped on an error. Tied members keep the order in which the set lists them.
func (b *Board) Adopt(set *zset.Set) error {
	s, err := b.Scores()
	if err != nil {
		return err
	}
	highestFirst := b.schema.def.AdoptsHighestFirst()
	var entries []zset.Entry
	var text []byte
	for i, n := 0, set.Len(); i < n; i++ {
		position := i
		if highestFirst {
			position = n - 1 - i
		}
		entries = set.Range(entries[:0], position, position+1)
		text = entries[0].Score.Append(text[:0])
		if _, _, err := s.Add([]zset.Pair{{Member: entries[0].Member, Text: text}}, 0); err != nil {
			return fmt.Errorf("%w (member %s)", err, fault.Quote(entries[0].Member))
		}
	}
	return nil
}
