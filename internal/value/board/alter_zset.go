package board

import (
	"fmt"
	"math"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// checkLeavingZSet returns an error if b holds a member or a score that only ZSET allows,
// and for which the definition d has no room.
func (b *Board) checkLeavingZSet(d *boarddef.Definition) error {
	if !b.schema.def.ZSet || b.schema.def.SameRows(d) {
		return nil
	}
	s := (*Scores)(b)
	was := &b.schema.def.Fields[s.field()]
	is := d.FieldNamed(was.Name)
	mustBeFinite := was.Infinite && is != nil && !is.Computed() && !is.Infinite
	var buf dict.NameBuffer
	t := s.table()
	for r := range t.Each {
		if word := t.Word(r, s.field()); mustBeFinite && word != number.Unset && math.IsInf(s.scoreOf(word).Float(), 0) {
			return fault.New(fault.ErrRange, fmt.Sprintf("field '%s' is %s in the row of %s, which only the first term of a ZSET board can be",
				was.Name, was.Format(word), fault.Quote(t.Name(r, nil))))
		}
		if err := CheckMembers(d, t.Name(r, &buf)); err != nil {
			return err
		}
	}
	for n := range b.members.Numbers {
		if err := CheckMembers(d, b.members.Name(n, &buf)); err != nil && b.markOf(n).hidden {
			return err
		}
	}
	return nil
}
