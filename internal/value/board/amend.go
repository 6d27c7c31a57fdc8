package board

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// An Action is what an Amendment does to its row.
type Action uint8

// The actions. Their values are stored.
const (
	UpdateRow Action = iota
	DeleteRow
	HideRow
	ShowRow
)

// An Amendment is LB.AMEND: a change to one row of one period, at any stage.
type Amendment struct {
	Period []byte
	Action Action
	Teams  bool // the Member is a team
	// Write has the member and, for UpdateRow, the updates and the token. Nothing else of it counts.
	Write
}

func (a *Amendment) check(d *boarddef.Definition) error {
	switch updates := a.Action == UpdateRow; {
	case !updates && len(a.Updates) > 0:
		return fault.Invalid("an amendment either changes fields or is one of DELETE, HIDE and SHOW")
	case !updates && a.HasToken:
		return fault.Invalid("DELETE, HIDE and SHOW take no ID: they are safe to repeat")
	case a.Teams && a.Action >= HideRow:
		return fault.Invalid("HIDE and SHOW take no TEAMS: a team cannot be hidden")
	case a.Teams && slices.ContainsFunc(a.Updates, func(u Update) bool { return u.Verb == Unset }):
		return fault.Invalid("a field of a team's row cannot be unset: SET it to 0")
	case a.Teams:
		return CheckName("a team", a.Member)
	}
	return CheckMembers(d, a.Member)
}

// Amend applies a, gives c the row's rank afterwards, and reports whether the board has changed.
func (b *Board) Amend(a *Amendment, now int64, c *Change) (changed bool, err error) {
	at, err := b.findAmendable(a.Period)
	if err := cmp.Or(a.check(b.schema.def), err); err != nil {
		return false, err
	}
	wr := b.newWriter()
	defer wr.release()
	wr.plans, wr.amends = wr.plans[:1], true
	wr.plans[0].aimAt(b, at)
	if err := wr.acceptAmendment(a); err != nil {
		return false, err
	}
	if !a.HasToken {
		return wr.amend(a, c)
	}
	// Erasing a member finds its tokens by this name, and must not find a team's.
	subject := &a.Write
	if a.Teams {
		subject = new(Write)
	}
	return b.once(a.Token, wr.requestOfAmendment(a), now, Step{Write: subject, Change: c}, func() (bool, error) { return wr.amend(a, c) })
}

// AmendCost returns how many rows, and about how many bytes, an amendment of a period
// would copy first. That is none, unless the period shares its rows with others.
func (b *Board) AmendCost(period []byte) (rows int, bytes int64) {
	p, err := b.findAmendable(period)
	if err != nil {
		return 0, 0
	}
	s := &b.series[p.kind]
	i, found := s.search(p.n)
	if !found {
		return 0, 0
	}
	shared := &s.closed.Items[i]
	copies := min(shared.last-p.n, 1) + min(p.n-max(shared.first, s.first), 1)
	if copies == 0 {
		return 0, 0
	}
	return int(copies) * shared.members.Size(), copies * int64(shared.members.Memory())
}

// findAmendable is findPeriod for an amendment, which may also name a period from before the board.
func (b *Board) findAmendable(name []byte) (periodRef, error) {
	p, err := b.parsePeriod(name)
	switch {
	case err != nil:
		return p, err
	case b.schema.def.Periods[p.kind].Rolling():
		return p, fault.Invalid(fault.Quote(name) + " is a rolling window: amend one of the periods that it spans")
	case b.phase == early:
		return p, errNoPeriod(fault.Quote(name) + " has not begun: the board opens at " + b.zone.Format(b.schema.def.Opens))
	case p.n < b.series[p.kind].reach || p.n > b.series[p.kind].open:
		return p, b.checkKept(p, name)
	}
	return p, nil
}

// acceptAmendment checks a against the definition of its period.
func (wr *writer) acceptAmendment(a *Amendment) (err error) {
	p := &wr.plans[0]
	wr.schema, wr.updates = p.rows.schema, a.Updates
	switch {
	case a.Teams && wr.schema.teams == nil:
		return fault.Invalid("TEAMS needs a period with teams, and " + wr.board.label(p.period) + " has none")
	case a.Action >= HideRow && !wr.board.isFinal(p.period):
		return fault.Invalid("period " + wr.board.label(p.period) + " is not final, and still follows LB.HIDE and LB.SHOW: use those")
	case a.Action != UpdateRow:
		a.hash = dict.HashOf(a.Member)
		return nil
	case a.Teams:
		wr.schema = &schema{def: &boarddef.Definition{Fields: wr.schema.teams.fields}}
	}
	wr.edits, err = a.takeEdits(wr.schema, wr.room[:])
	return err
}

// requestOfAmendment has the period as it is written, so that a retry of day:-1 after
// midnight is the same request.
func (wr *writer) requestOfAmendment(a *Amendment) request {
	return digest(func(c *wire.Codec) {
		wire.Int(c, new(requestAmendment))
		c.Bytes(new(bytes.ToLower(a.Period)))
		c.Bool(&a.Teams)
		wr.encodeRequest(c, &Write{Member: a.Member})
	})
}

func (wr *writer) amend(a *Amendment, c *Change) (changed bool, err error) {
	b, p := wr.board, &wr.plans[0]
	c.reset()
	if a.Teams {
		changed, err = wr.amendTeam(a, p)
	} else {
		changed, err = wr.amendMember(a, p)
	}
	switch {
	case err != nil:
		return false, err
	case a.Teams && p.team.exists:
		c.Rank = p.rows.schema.teams.rankOf(new(b.teamTable(p.rows)), p.team.row, p.team.words)
	case !a.Teams:
		c.Rank = wr.rank(p, p.member.words)
	}
	if changed && p.rows.schema.def.Ties == table.TiesMember && b.isFinal(p.period) {
		p.rows.reorderings++
	}
	if changed {
		wr.amendWindows(a, p)
	}
	c.Changed = changed
	b.sweepAfter(1)
	return changed, nil
}

func (wr *writer) amendMember(a *Amendment, p *plan) (changed bool, err error) {
	wr.findMember(a.Member, a.hash)
	if a.Action == UpdateRow {
		if err := wr.planPeriod(p, Always); err != nil {
			return false, err
		}
		wr.board.arrivals++
		return wr.carryOutIn(p), nil
	}
	wr.findRow(p)
	switch {
	case !p.member.exists:
		return false, nil
	case a.Action == DeleteRow:
		return true, wr.deleteRow(p)
	case p.hidden == (a.Action == HideRow):
		return false, nil
	}
	p.hidden, p.rows = !p.hidden, wr.board.editPeriod(p.period)
	t := wr.board.editMembers(p.rows)
	p.rows.schema.rank(&t, p.member.row, p.hidden)
	p.rows.trim(&t)
	p.member.row, p.member.exists = t.Find(&wr.member)
	return true, nil
}

// deleteRow deletes the member's row, and takes its values off its team's row, if there is one.
func (wr *writer) deleteRow(p *plan) error {
	p.team.exists = false
	if p.teamName.Number != table.NoNumber {
		unsetAll(p.member.words)
		if err := wr.planTeam(p); err != nil {
			return err
		}
	}
	p.rows = wr.board.editPeriod(p.period)
	if p.team.exists {
		wr.storeTeam(p)
	}
	wr.board.editRow(p.period, p.member.row, (*table.Table).Delete)
	p.member.exists = false
	return nil
}

func (wr *writer) amendTeam(a *Amendment, p *plan) (changed bool, err error) {
	b, s := wr.board, p.rows.schema.teams
	p.teamName = table.Named(a.Member)
	b.groups.Find(&p.teamName)
	p.team.find(s, p.rows.teams, &p.teamName, 0)
	for i := range wr.edits {
		if e := &wr.edits[i]; !e.apply(p.team.words) {
			return false, wr.errSum(p, s.source[e.field], " for team "+fault.Quote(a.Member))
		}
	}
	if a.Action == DeleteRow && !p.team.exists {
		return false, nil
	}
	p.rows = b.editPeriod(p.period)
	if a.Action == DeleteRow {
		new(b.editTeams(p.rows)).Delete(p.team.row)
		p.team.exists = false
		return true, nil
	}
	b.arrivals++
	return wr.storeTeam(p), nil
}
