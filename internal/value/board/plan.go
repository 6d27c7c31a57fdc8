package board

import (
	"fmt"
	"slices"
	"sync"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// A writer has the room for writing one member's rows at a time. It plans for every
// period before it changes any, so that an error in one changes none.
type writer struct {
	board *Board
	plans []plan // one for each kind of period

	// The write, which accept has checked.
	edits    []edit
	updates  []Update
	expected []expected

	member table.Member
	mark   mark
	team   table.Member // has only a Number, which may be NoNumber

	// rehearsed, unless nil, has the words of rows as writes that are planned but
	// not made would leave them. See rehearsal.
	rehearsed map[rehearsedRow][]int64

	table   table.Table // the one being written; here so that it is not allocated
	room    [boarddef.MaxFields]edit
	profile rowPlan

	writesProfile  bool
	positionBefore int // given WithPassed
}

// A plan is what a write will do in one period.
type plan struct {
	rows         *periodRows
	member, team rowPlan

	applies        bool
	followsProfile bool // the write does not apply, but the row takes its profile fields
	changed        bool // the member's row, once the write is made
}

type rowPlan struct {
	exists     bool
	row        table.Row
	old, words []int64 // before and afterwards
	room       [2]table.Words
}

var writers = sync.Pool{New: func() any { return new(writer) }}

// newWriter returns a writer for the open periods, which must be released.
func (b *Board) newWriter() *writer {
	wr := writers.Get().(*writer)
	wr.board, wr.plans = b, slices.Grow(wr.plans[:0], len(b.series))[:len(b.series)]
	for i := range wr.plans {
		wr.plans[i].rows = &b.series[i].rows
	}
	return wr
}

func (wr *writer) release() {
	for i := range wr.plans {
		wr.plans[i].rows = nil
	}
	wr.board, wr.member.Name, wr.table = nil, nil, table.Table{}
	clear(wr.expected)
	wr.edits, wr.updates, wr.expected, wr.rehearsed = nil, nil, wr.expected[:0], nil
	writers.Put(wr)
}

// plan works out what a write does in each period.
func (wr *writer) plan(name []byte, hash dict.Hash, when Condition) error {
	b := wr.board
	wr.member.Name, wr.member.Hash = name, hash
	b.members.Find(&wr.member)
	wr.mark, wr.team.Number = b.markOf(wr.member.Number), table.NoNumber
	if wr.mark.team != number.Unset {
		wr.team.Number = table.Row(wr.mark.team)
	}
	if len(wr.expected) > 0 {
		if err := wr.checkExpected(); err != nil {
			return err
		}
	}
	for kind := range wr.plans {
		if err := wr.planPeriod(kind, when); err != nil {
			return err
		}
	}
	wr.writesProfile = b.schema.profiles != nil && wr.planProfile()
	return nil
}

func (wr *writer) planPeriod(kind int, when Condition) error {
	p := &wr.plans[kind]
	s, row := p.rows.schema.members, &p.member
	wr.find(row, s, &p.rows.members, &wr.member, number.Unset)
	p.applies, p.followsProfile, p.changed = when.allows(row.exists) && !wr.onlyProfile(), false, false
	if !p.applies {
		return nil
	}
	for i := range wr.edits {
		if e := &wr.edits[i]; !e.apply(row.words) {
			return wr.errSum(kind, int(e.field), "")
		}
	}
	if field, ok := p.rows.schema.compute(row.words); !ok {
		return wr.errSum(kind, field, "")
	}
	if when == IfBetter && row.exists && s.Terms.Compare(row.words, row.old) >= 0 {
		p.applies = false
		copy(row.words, row.old)
		return nil
	}
	if wr.team.Number == table.NoNumber {
		return nil
	}
	row.words[s.teamWord] = wr.mark.team
	return wr.planTeam(kind)
}

// find starts a plan from the row that m has in a table, or else from a row of blanks.
func (wr *writer) find(p *rowPlan, s *rowSchema, rows **table.Rows, m *table.Member, blank int64) {
	p.old, p.words = p.room[0][:s.Width], p.room[1][:s.Width]
	p.row, p.exists = (*rows).Find(m)
	if p.exists {
		(*rows).Words(p.row, &p.room[0])
	} else {
		for i := range p.old {
			p.old[i] = blank
		}
	}
	if wr.rehearsed != nil && copy(p.old, wr.rehearsed[rehearsedRow{rows, string(m.Name), m.Number}]) > 0 {
		p.exists = true
	}
	copy(p.words, p.old)
}

// planTeam adds the change in the member's row to the team's.
func (wr *writer) planTeam(kind int) error {
	p := &wr.plans[kind]
	s := p.rows.schema.teams
	wr.find(&p.team, s, &p.rows.teams, &wr.team, 0)
	for i, field := range s.source {
		total, ok := shiftTotal(p.team.words[i], p.member.old[field], p.member.words[field])
		if !ok {
			return wr.errSum(kind, field, " for team "+fault.Quote(wr.board.groups.Name(wr.team.Number, nil)))
		}
		p.team.words[i] = total
	}
	return nil
}

// shiftTotal returns total − before + after, where unset is 0, and whether that
// is in range. The difference alone need not be.
func shiftTotal(total, before, after int64) (int64, bool) {
	return exactSum{}.plus(total).plus(-before).plus(after).word()
}

// label returns the label of the period that a plan is for.
func (wr *writer) label(kind int) string {
	return wr.board.calendar(kind).Label(wr.board.series[kind].open)
}

func (wr *writer) errSum(kind, field int, whose string) error {
	if wr.board.calendar(kind).Kind.Unit != period.All {
		whose += " in period " + wr.label(kind)
	}
	return errRange(&wr.plans[kind].rows.schema.def.Fields[field], whose)
}

func errRange(f *boarddef.Field, whose string) error {
	result := "sum"
	if f.Computed() {
		result = "value"
	}
	return fault.New(fault.ErrRange, fmt.Sprintf("field '%s' is %s and its %s%s would be out of range", f.Name, f.TypeName(), result, whose))
}
