package board

import (
	"fmt"
	"math"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// translate returns the write that ZADD's flags stand for.
func translate(flags zset.Flags) (verb Verb, when Condition) {
	switch {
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
	return verb, when
}

// fillScoreEdit makes e the edit that a pair of ZADD stands for.
func (s *schema) fillScoreEdit(e *edit, verb Verb, p *zset.Pair) error {
	if s.def.AdoptsAnySet() && !math.IsNaN(p.Score) {
		// The score need not be read again from its text.
		*e = edit{word: number.FloatValue(p.Score + 0).Word, field: uint8(s.def.Terms[0].Field), verb: verb, kind: number.Float, infinite: true}
		return nil
	}
	if err := CheckMembers(s.def, p.Member); err != nil {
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
	if did, ok := s.rescore(pairs, flags); ok {
		return did, did.Changed > 0, nil
	}
	verb, when := translate(flags)
	oneWay := verb == Add && flags&(zset.OnlyGreater|zset.OnlyLess) != 0
	if oneWay && !s.schema.def.ZSet {
		err = fault.Invalid("INCR with GT or LT is refused on a board without ZSET")
	} else if len(pairs) > 1 {
		err = (*Board)(s).rehearsePairs(pairs, verb, when)
	}
	if err != nil {
		return did, false, err
	}
	wr := (*Board)(s).newWriter()
	defer wr.release()
	first := &wr.plans[0]
	for i := range pairs {
		if err := wr.planPair(&pairs[i], verb, when); err != nil {
			return did, changed, err
		}
		existed := first.member.exists
		if oneWay && !goesTheWay(flags, first.member.old[s.field()], first.member.words[s.field()]) {
			first.applies = false
		}
		changed = wr.carryOut() || changed
		if first.changed {
			did.Changed++
			if !existed {
				did.New++
			}
		}
		did.Applied = first.applies && first.member.exists
		if did.Applied {
			did.Score = s.scoreOf(first.member.words[s.field()])
		}
		if !existed && s.schema.def.AdoptsAnySet() {
			did.Score = number.FloatValue(pairs[i].Score) // Redis replies with the sign of a zero that it does not store.
		}
	}
	return did, changed, nil
}

// goesTheWay reports whether an increment moves a score's word as GT or LT demands.
func goesTheWay(flags zset.Flags, before, after int64) bool {
	return before == number.Unset || after != before && (after > before) == (flags&zset.OnlyGreater != 0)
}

func (wr *writer) planPair(p *zset.Pair, verb Verb, when Condition) error {
	wr.edits = wr.room[:1]
	if err := wr.board.schema.fillScoreEdit(&wr.edits[0], verb, p); err != nil {
		return err
	}
	if err := wr.board.checkRunning(wr.board.phase); err != nil {
		return err
	}
	return wr.plan(p.Member, dict.HashOf(p.Member), when)
}

// rehearsePairs returns the error that writing several pairs would run into midway: a
// score that does not fit, or a team's total or a computed field that leaves the range.
func (b *Board) rehearsePairs(pairs []zset.Pair, verb Verb, when Condition) error {
	for i := range pairs {
		if err := b.schema.fillScoreEdit(new(edit), verb, &pairs[i]); err != nil {
			return err
		}
	}
	if b.schema.teams == nil && b.schema.computed == nil {
		return nil
	}
	var r rehearsal
	defer r.end()
	for i := range pairs {
		if err := r.try(b, func(wr *writer) error { return wr.planPair(&pairs[i], verb, when) }); err != nil {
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
		if _, _, err := s.Add([]zset.Pair{{Member: entries[0].Member, Score: entries[0].Score.Float(), Text: text}}, 0); err != nil {
			return fmt.Errorf("%w (member %s)", err, fault.Quote(entries[0].Member))
		}
	}
	return nil
}
