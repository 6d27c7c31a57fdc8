package board

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/fault"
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

func (s *Scores) editOf(verb Verb, p zset.Pair) (e edit, err error) {
	if err := checkMembers(p.Member); err != nil {
		return e, err
	}
	if len(p.Text) == 0 {
		p.Text = number.AppendFloat(nil, p.Score)
	}
	err = (*Board)(s).fillEdit(&e, verb, s.field(), p.Text)
	return e, err
}

// Add is ZADD: it writes all pairs, from left to right, or none. It also
// reports whether any period has changed.
func (s *Scores) Add(pairs []zset.Pair, flags zset.Flags) (did zset.Added, changed bool, err error) {
	b := (*Board)(s)
	verb, when, err := translate(flags)
	if err == nil && len(pairs) > 1 {
		err = s.rehearse(pairs, verb, when)
	}
	if err != nil {
		return did, false, err
	}
	first := &b.scratch.plans[0]
	for _, p := range pairs {
		e, err := s.editOf(verb, p)
		edits, m := []edit{e}, b.markOf(p.Member)
		if err == nil {
			err = b.plan(p.Member, m, edits, when, nil)
		}
		if err != nil {
			return did, changed, err
		}
		existed := first.member.exists
		differs, some := b.carryOut(p.Member, m, edits)
		changed = changed || some
		if differs {
			did.Changed++
			if !existed {
				did.New++
			}
		}
		if did.Applied = first.applies && first.member.exists; did.Applied {
			did.Score = s.score(first.member.row)
		}
	}
	return did, changed, nil
}

// rehearse returns the error that writing several pairs would run into midway:
// a score that does not fit, or a team's total that leaves the range.
func (s *Scores) rehearse(pairs []zset.Pair, verb Verb, when Condition) error {
	edits := make([]edit, len(pairs))
	for i, p := range pairs {
		var err error
		edits[i], err = s.editOf(verb, p)
		if err != nil {
			return err
		}
	}
	if s.teams == nil {
		return nil
	}
	earlier := rehearsal{}
	for i, p := range pairs {
		if err := (*Board)(s).rehearse(p.Member, edits[i:i+1], when, earlier); err != nil {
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
	backward := b.def.AdoptsHighestFirst()
	var entries []zset.Entry
	var text []byte
	for i, n := 0, set.Len(); i < n; i++ {
		position := i
		if backward {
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
