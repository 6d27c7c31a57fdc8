package board

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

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
	d.Each(func() {
		b.ensureGroupRoster()
		b.groups.Ensure(d.Bytes())
		b.groups.Doubt(1) // it may have been saved before a sweep
	})
	d.Each(func() { b.loadMark(d) })
	for kind := range b.series {
		b.series[kind].reach = period.Always // unless the history has it
	}
	b.codeHistory(d.Codec())
	d.Codec().Check(b.finalFloor <= now, "a board's periods do not fit the time")
	b.codeFormerSchemas(d.Codec())
	d.Codec().EndOptions()
	b.remembered = new(b.editRemembered()).Load(d, false)
	if b.schema.profiles != nil {
		b.profiles = new(b.editProfiles()).Load(d, false)
	}
	for kind := range b.series {
		if b.isWindow(kind) {
			b.startSeries(kind, now)
		} else {
			b.loadSeries(d, kind, now)
		}
	}
	b.age(now)
	for _, w := range b.schema.windows {
		if d.Err() == nil {
			b.rebuildWindow(w)
		}
	}
	return b
}

func (b *Board) loadMark(d *wire.Decoder) {
	member, m := b.member([]byte(d.String())), mark{d.Bool(), d.Int()}
	if m.team != number.Unset && (b.schema.teams == nil || !b.groups.Has(m.team)) {
		d.Fail("a member's team is missing")
		return
	}
	b.setMark(&member, m)
}

func (b *Board) loadSeries(d *wire.Decoder, kind int, now int64) {
	s := &b.series[kind]
	s.first, s.open = d.Int(), d.Int()
	s.reach = max(s.reach, b.fullReach(kind))
	isRound := b.schema.def.Periods[kind].Unit == period.Round
	if s.open != b.periodAt(kind, now) || s.first > s.open || s.first < s.reach || isRound && !b.roundsPossible(s, now) {
		d.Fail("a board's periods do not fit the time")
	}
	s.rows.idle = d.Bool() && b.schema.def.Carry > 0
	if b.phase == over {
		b.codeClosed(d.Codec(), &s.rows)
	}
	b.loadMembers(d, &s.rows, b.phase == over)
	b.loadExtras(d, &s.rows, b.phase == over)
	d.Each(func() { s.closed.Append(b.epochs, b.loadSpan(d, s)) })
}

// loadSpan reads the span that comes after those that s has.
func (b *Board) loadSpan(d *wire.Decoder, s *series) span {
	loaded := span{d.Int(), d.Int(), periodRows{schema: b.schema, idle: d.Bool()}}
	var before span
	if n := len(s.closed.Items); n > 0 {
		before = s.closed.Items[n-1]
	}
	overlaps := before.schema != nil && loaded.first <= before.last
	if overlaps || loaded.last < max(loaded.first, s.first) || loaded.last >= s.open {
		d.Fail("a board's closed periods are out of order")
	}
	b.codeClosed(d.Codec(), &loaded.periodRows)
	switch {
	case d.Level() >= wire.Level2 || !loaded.idle:
		b.loadMembers(d, &loaded.periodRows, true)
	case b.schema.def.Carry == 0 || before.schema == nil || before.idle:
		d.Fail("an idle period has no period to be carried from")
	case before.members != nil:
		loaded.members = new(b.memberTable(&before.periodRows)).Carry()
		loaded.members.Compact()
	}
	b.loadExtras(d, &loaded.periodRows, true)
	return loaded
}

func (b *Board) loadMembers(d *wire.Decoder, p *periodRows, closed bool) {
	p.members = new(b.editMembers(p)).Load(d, closed)
}

func (b *Board) loadExtras(d *wire.Decoder, p *periodRows, closed bool) {
	if p.schema.teams != nil {
		p.teams = new(b.editTeams(p)).Load(d, closed)
	}
	if p.schema.league >= 0 {
		p.leagues.load(d, b.epochs)
	}
}
