package board

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/olddict"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Save writes the board, which may be frozen:
//
//	definition, number of writes
//	a list of team names
//	a list of marks: (member, hidden, team)
//	the table of remembered writes
//	for each kind of period:
//	    the numbers of the oldest and the open period, whether that is idle
//	    the open table of members, and of teams if the board has them
//	    a list of closed spans: (first, last, carried, members unless carried, teams)
//
// The rules of its zone are not among it.
func (b *Board) Save(e *wire.Encoder) {
	boarddef.Code(e.Codec(), &b.def)
	e.Int(b.arrivals)
	e.Len(b.teamNames.Len())
	for id := range dict.ID(b.teamNames.Len()) {
		e.Bytes(b.teamNames.Name(id))
	}
	e.Len(b.marks.Len())
	for id := range dict.ID(b.marks.Len()) {
		m := b.markAt(id)
		e.Bytes(b.marks.Name(id))
		e.Bool(m.hidden)
		e.Int(m.team)
	}
	rememberedLayout.SaveTable(e, b.remembered)
	for i := range b.series {
		b.saveSeries(e, &b.series[i])
	}
}

func (b *Board) saveSeries(e *wire.Encoder, s *series) {
	e.Int(s.first)
	e.Int(s.open)
	e.Bool(s.idle)
	b.members.SaveTable(e, s.members)
	if b.teams != nil {
		b.teams.SaveTable(e, s.teams)
	}
	e.Len(len(s.closed))
	for i, c := range s.closed {
		e.Int(c.first)
		e.Int(c.last)
		e.Bool(s.sharesRows(i))
		if !s.sharesRows(i) {
			b.members.SaveClosed(e, c.members, c.rows())
		}
		if b.teams != nil {
			b.teams.SaveClosed(e, c.teams, c.teams.Rows())
		}
	}
}

// Load reads what Save wrote at the time now. zones returns the rules of the
// named zone, or nil.
func Load(d *wire.Decoder, zones func(name string) *period.Zone, now int64) *Board {
	var def *boarddef.Definition
	boarddef.Code(d.Codec(), &def)
	if d.Err() != nil {
		return nil
	}
	zone := zones(def.Zone)
	if zone == nil {
		d.Fail("a board's zone is missing")
		return nil
	}
	b := New(def, zone, now)
	b.arrivals = d.Int()
	d.Each(func() { b.teamNames.Ensure(d.Bytes()) })
	d.Each(func() {
		member, m := []byte(d.String()), mark{d.Bool(), d.Int()}
		if m.team != number.Unset && (b.teams == nil || b.teamName(m.team) == nil) {
			d.Fail("a member's team is missing")
		}
		b.setMark(member, m)
	})
	b.remembered = rememberedLayout.LoadTable(d, b.epochs)
	for i := range b.series {
		b.loadSeries(d, &b.series[i])
	}
	return b
}

func (b *Board) loadSeries(d *wire.Decoder, s *series) {
	s.first = d.Int()
	if open := d.Int(); open != s.open || s.first > open || s.first < b.calendar(s).At(0) {
		d.Fail("a board's periods do not fit the time")
	}
	s.idle = d.Bool() && b.def.Carry > 0
	s.members = b.members.LoadTable(d, b.epochs)
	if b.teams != nil {
		s.teams = b.teams.LoadTable(d, b.epochs)
	}
	d.Each(func() {
		c := span{first: d.Int(), last: d.Int()}
		if shared := d.Bool(); !shared {
			c.members = b.members.LoadClosed(d)
		} else if n := len(s.closed); n > 0 && b.def.Carry > 0 {
			c.members = s.closed[n-1].members
			c.carried = c.members != nil
		}
		if b.teams != nil {
			c.teams = b.teams.LoadClosed(d)
		}
		s.closed = append(s.closed, c)
	})
}
