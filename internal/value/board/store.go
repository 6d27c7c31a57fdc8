package board

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// carryOut does what has been planned, and reports whether that changed anything.
// Afterwards each plan says whether the member has a row, which, and with what words.
func (wr *writer) carryOut() (changed bool) {
	b := wr.board
	b.arrivals++
	if wr.writesProfile {
		changed = wr.storeProfile()
	}
	for i := range wr.plans {
		if p := &wr.plans[i]; p.applies || p.followsProfile {
			changed = wr.carryOutIn(p) || changed
		}
	}
	wr.followInWindows()
	if b.schema.def.Cap > 0 || !b.schema.plain {
		b.sweepAfter(1)
	}
	return changed
}

// carryOutIn carries out one plan, and reports whether that changed its period. Every
// change that a write or an amendment makes to a member's fields is made here.
func (wr *writer) carryOutIn(p *plan) (changed bool) {
	if !p.open {
		p.rows = wr.board.editPeriod(p.period)
	}
	p.changed = wr.storeMember(p)
	p.rows.idle = p.rows.idle && !p.changed
	if p.applies && p.teamName.Number != table.NoNumber {
		changed = wr.storeTeam(p)
	}
	return changed || p.changed
}

// storeTeam stores the row of a plan's team, and reports whether it differs.
func (wr *writer) storeTeam(p *plan) (changed bool) {
	wr.table = wr.board.editTeams(p.rows)
	return wr.store(p.rows.schema.teams, &p.team, &p.teamName, true)
}

// storeMember stores the member's row in one period, and reports whether it differs.
func (wr *writer) storeMember(p *plan) (changed bool) {
	rows, row, existed := p.rows, &p.member, p.member.exists
	s := rows.schema
	if !s.plain {
		wr.completeWords(p)
	}
	wr.table = wr.board.editMembers(rows)
	s.noteHidden(row.words, p.hidden)
	ranked := !p.hidden && s.qualifies(row.words)
	changed = wr.store(s.members, row, &wr.member, ranked)
	if s.qualify >= 0 {
		wr.table.SetRanked(row.row, ranked)
	}
	if len(s.members.Texts) > 0 {
		if !existed {
			wr.inheritTexts(s, row.row)
		}
		changed = wr.storeTexts(s.members, row.row, p.followsProfile) || changed
	}
	if rows.overCap() {
		rows.trim(&wr.table)
		row.row, row.exists = rows.members.Find(&wr.member)
		changed = row.exists || existed
	}
	return changed
}

// completeWords fills in the words on which no refusal depends, and which planning
// therefore leaves out: profile fields, the numbers of TEXT groups, and the league.
func (wr *writer) completeWords(p *plan) {
	s, words := p.rows.schema, p.member.words
	for i := range wr.edits {
		if e := &wr.edits[i]; e.profile || e.named && p.applies {
			words[e.field] = wr.storedWord(e)
		}
	}
	if p.member.exists {
		return
	}
	wr.inheritWords(s, words)
	if s.league >= 0 {
		wr.joinLeague(p.rows, words)
	}
}

// storedWord returns the word that an edit with the verb Set stores.
func (wr *writer) storedWord(e *edit) int64 {
	if !e.named {
		return e.word
	}
	wr.board.ensureGroupRoster()
	return int64(wr.board.groups.Ensure(wr.textOf(e)).Number)
}

// textOf returns the text that an edit gives a TEXT field, or else nil.
func (wr *writer) textOf(e *edit) []byte {
	if e.kind != number.Text || e.word == number.Unset {
		return nil
	}
	return wr.updates[e.update].Value
}

// editOf returns the write's edit of a field, or nil.
func (wr *writer) editOf(field int) *edit {
	if i := slices.IndexFunc(wr.edits, func(e edit) bool { return int(e.field) == field }); i >= 0 {
		return &wr.edits[i]
	}
	return nil
}

// store puts a planned row into wr.table, and reports whether it differs.
func (wr *writer) store(s *rowSchema, p *rowPlan, m *table.Member, ranked bool) bool {
	switch {
	case !p.exists:
		p.words[s.Arrival] = wr.board.arrivals
		p.row, p.exists = wr.table.Insert(m, p.words, ranked), true
		return true
	case !wr.amends && s.Terms.Compare(p.old, p.words) != 0:
		p.words[s.Arrival] = wr.board.arrivals
	case slices.Equal(p.old, p.words):
		return false
	}
	wr.table.Update(p.row, p.old, p.words)
	return true
}

// storeTexts stores the write's texts in a row of wr.table, and reports whether one differs.
func (wr *writer) storeTexts(s *rowSchema, r table.Row, onlyProfile bool) (changed bool) {
	for i, column := range s.Texts {
		e := wr.editOf(s.source[column])
		if e != nil && (e.profile || !onlyProfile) && wr.table.Text(r, i) != string(wr.textOf(e)) {
			wr.table.SetText(r, i, string(wr.textOf(e)))
			changed = true
		}
	}
	return changed
}

func (p *periodRows) overCap() bool {
	limit := p.schema.def.Cap
	return limit > 0 && int64(p.members.Len(table.All)) > limit
}

// trim deletes the rows that have fallen below the cap from t, the table of members.
func (p *periodRows) trim(t *table.Table) {
	for p.overCap() {
		t.Delete(t.At(table.All, int(p.schema.def.Cap)))
	}
}
