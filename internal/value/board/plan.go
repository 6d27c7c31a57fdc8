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
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A writer has the room for writing one member's rows at a time. It plans for every
// period before it changes any, so that an error in one changes none.
type writer struct {
	board *Board
	plans []plan // one for each kind of period; see also planProfile

	// amends says that the write is an Amendment, which has one plan.
	amends bool

	// The write, which accept has checked against the schema.
	schema   *schema
	edits    []edit
	updates  []Update
	expected []expected

	member table.Member
	mark   mark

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
	period  periodRef
	rows    *periodRows // for reading, until the plan is carried out
	open    bool
	skipped bool // its kind does not take a late write
	window  bool // it only describes the row; see followInWindows

	member, team rowPlan
	hidden       bool         // the member's row
	teamName     table.Member // the row's team; its Number may be NoNumber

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
	wr.board, wr.schema, wr.amends = b, b.schema, false
	wr.plans = slices.Grow(wr.plans[:0], 2*len(b.series))[:len(b.series)] // so that planProfile moves no plan
	for kind := range wr.plans {
		wr.plans[kind].aimAt(b, periodRef{kind, b.series[kind].open})
	}
	return wr
}

func (wr *writer) release() {
	for i := range max(len(wr.plans), len(wr.board.series)) {
		p := &wr.plans[:i+1][i]
		p.rows, p.teamName.Name = nil, nil
	}
	wr.board, wr.schema, wr.member.Name, wr.table = nil, nil, nil, table.Table{}
	clear(wr.expected)
	wr.edits, wr.updates, wr.expected, wr.rehearsed = nil, nil, wr.expected[:0], nil
	writers.Put(wr)
}

func (wr *writer) findMember(name []byte, hash dict.Hash) {
	wr.member.Name, wr.member.Hash = name, hash
	wr.board.members.Find(&wr.member)
	wr.mark = wr.board.markOf(wr.member.Number)
}

// plan works out what a write does in each period.
func (wr *writer) plan(name []byte, hash dict.Hash, when Condition) error {
	wr.findMember(name, hash)
	if len(wr.expected) > 0 {
		if err := wr.checkExpected(); err != nil {
			return err
		}
	}
	for kind := range wr.plans {
		if err := wr.planPeriod(&wr.plans[kind], when); err != nil {
			return err
		}
	}
	wr.writesProfile = wr.schema.profiles != nil && wr.planProfile()
	return nil
}

func (wr *writer) planPeriod(p *plan, when Condition) error {
	s, row := p.rows.schema.members, &p.member
	wr.findRow(p)
	p.applies = wr.amends || !p.skipped && !p.window && when.allows(row.exists) && !wr.onlyProfile()
	if !p.applies {
		return nil
	}
	for i := range wr.edits {
		if e := &wr.edits[i]; !e.apply(row.words) {
			return wr.errSum(p, int(e.field), "")
		}
	}
	if field, ok := p.rows.schema.compute(row.words); !ok {
		return wr.errSum(p, field, "")
	}
	if when == IfBetter && row.exists && s.Terms.Compare(row.words, row.old) >= 0 {
		p.applies = false
		copy(row.words, row.old)
		return nil
	}
	if p.teamName.Number == table.NoNumber {
		return nil
	}
	row.words[s.teamWord] = int64(p.teamName.Number)
	return wr.planTeam(p)
}

// findRow starts a plan that changes nothing. A new row has the member's mark. A row
// of a closed period keeps its team, and one of a final period stays hidden or shown.
func (wr *writer) findRow(p *plan) {
	s, row, m := p.rows.schema, &p.member, wr.mark
	row.find(s.members, p.rows.members, &wr.member, number.Unset)
	if wr.rehearsed != nil && !p.skipped {
		row.resume(wr.rehearsed[wr.rehearsedMember(p)])
	}
	if !p.open && row.exists {
		m.team = row.old[s.members.teamWord]
		if wr.board.isFinal(p.period) {
			m.hidden = s.hides(p.rows.members, row.row)
		}
	}
	p.applies, p.followsProfile, p.changed = false, false, false
	p.hidden, p.teamName.Number = m.hidden, table.NoNumber
	if s.teams != nil && m.team != number.Unset {
		p.teamName.Number = table.Row(m.team)
	}
}

// find starts from the row that m has in a table, or else from a row of blanks.
func (p *rowPlan) find(s *rowSchema, rows *table.Rows, m *table.Member, blank int64) {
	p.old, p.words = p.room[0][:s.Width], p.room[1][:s.Width]
	p.row, p.exists = rows.Find(m)
	if p.exists {
		rows.Words(p.row, &p.room[0])
	} else {
		for i := range p.old {
			p.old[i] = blank
		}
	}
	copy(p.words, p.old)
}

// planTeam adds the change in the member's row to the team's.
func (wr *writer) planTeam(p *plan) error {
	s := p.rows.schema.teams
	p.team.find(s, p.rows.teams, &p.teamName, 0)
	if wr.rehearsed != nil {
		p.team.resume(wr.rehearsed[wr.rehearsedTeam(p)])
	}
	for i, field := range s.source {
		total, ok := shiftTotal(p.team.words[i], p.member.old[field], p.member.words[field])
		if !ok {
			return wr.errSum(p, field, " for team "+fault.Quote(wr.board.groups.Name(p.teamName.Number, nil)))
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

func (wr *writer) errSum(p *plan, field int, whose string) error {
	if wr.board.calendar(p.period.kind).Kind.Unit != period.All {
		whose += " in period " + wr.board.label(p.period)
	}
	return errRange(&p.rows.schema.def.Fields[field], whose)
}

func errRange(f *boarddef.Field, whose string) error {
	if f.Infinite {
		return zset.ErrNaN
	}
	result := "sum"
	if f.Computed() {
		result = "value"
	}
	return fault.New(fault.ErrRange, fmt.Sprintf("field '%s' is %s and its %s%s would be out of range", f.Name, f.TypeName(), result, whose))
}
