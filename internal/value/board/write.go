package board

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// A Condition is the IF of a write.
type Condition uint8

// The conditions.
const (
	Always Condition = iota
	IfBetter
	IfNew
	IfExists
)

// allows judges the conditions that depend only on whether there is a row.
func (c Condition) allows(exists bool) bool {
	if exists {
		return c != IfNew
	}
	return c != IfExists
}

// A Write is LB.WRITE. To use one again, assign the whole struct.
type Write struct {
	Member   []byte
	Updates  []Update
	If       Condition
	HasToken bool
	Token    []byte
	WithRow  bool

	// A Warmer leaves here what it has worked out, so that it is not done twice.
	preparedFor *schema
	hash        dict.Hash
	edits       [6]edit
}

// prepare checks w against a schema, and returns its edits in room.
func (w *Write) prepare(s *schema, room []edit) ([]edit, error) {
	if err := CheckName("a member", w.Member); err != nil {
		return nil, err
	}
	w.hash = dict.HashOf(w.Member)
	return s.resolve(w.Updates, room[:0])
}

// prepareInPlace keeps the edits in w, and reports whether they fit and are valid.
func (w *Write) prepareInPlace(s *schema) bool {
	w.preparedFor = nil
	if len(w.Updates) > len(w.edits) {
		return false
	}
	_, err := w.prepare(s, w.edits[:])
	if err == nil {
		w.preparedFor = s
	}
	return err == nil
}

// takeEdits returns w's edits, which it prepares unless a Warmer has just done so.
func (w *Write) takeEdits(s *schema, room []edit) ([]edit, error) {
	prepared := w.preparedFor == s
	w.preparedFor = nil
	if prepared {
		return w.edits[:len(w.Updates)], nil
	}
	return w.prepare(s, room)
}

// A Change is what a Write did in the open period of the first kind. A rank of
// 0 is no rank.
type Change struct {
	Changed      bool
	Before, Rank int // Before is given WithRow
	// Row, given WithRow, is the member's row if HasRow. Its memory is the
	// Change's own, but for Member, which is the Write's.
	HasRow bool
	Row    Row
}

// Write applies w to the open periods, and reports whether it changed any.
func (b *Board) Write(w *Write, now int64, c *Change) (changed bool, err error) {
	wr := b.newWriter()
	changed, err = wr.write(w, now, c)
	wr.release()
	return changed, err
}

func (wr *writer) write(w *Write, now int64, c *Change) (changed bool, err error) {
	b := wr.board
	edits, err := w.takeEdits(b.schema, wr.edits[:])
	if err != nil {
		return false, err
	}
	var asked request
	if w.HasToken {
		asked = newRequest(w, edits)
		if repeated, err := b.recall(w, asked, now, c); repeated || err != nil {
			return false, err
		}
	}
	if err := wr.plan(w.Member, w.hash, edits, w.If); err != nil {
		return false, err
	}

	schema, rows, first := b.schema.members, &b.series[0].rows, &wr.plans[0].member
	c.Before, c.Rank, c.HasRow = 0, 0, false
	if first.exists && w.WithRow {
		wr.table = b.memberTable(rows)
		c.Before = schema.rankOf(&wr.table, first.row, first.old)
	}
	c.Changed, changed = wr.carryOut(edits, w.Updates)
	if first.exists {
		wr.table = b.memberTable(rows)
		c.Rank, c.HasRow = schema.rankOf(&wr.table, first.row, first.words), w.WithRow
	}
	if c.HasRow {
		c.Row.set(schema, first.words, rows.members, first.row)
		c.Row.Rank, c.Row.Member = c.Rank, w.Member
	}
	if w.HasToken {
		b.remember(w, asked, now, c)
	}
	return changed, nil
}

// carryOut does what has been planned, and reports whether that changed the
// member's row in the first period, and anything in any. Afterwards each plan
// says whether the member has a row, which, and with what words.
func (wr *writer) carryOut(edits []edit, updates []Update) (first, some bool) {
	b, trimmed := wr.board, false
	b.arrivals++
	for i := range wr.plans {
		p := &wr.plans[i]
		if !p.applies {
			continue
		}
		rows := p.rows
		wr.table = b.editMembers(rows)
		changed := wr.store(rows.schema.members, &p.member, &wr.member, !wr.mark.hidden)
		if len(rows.schema.members.Texts) > 0 {
			changed = wr.storeTexts(rows.schema.members, p.member.row, edits, updates) || changed
		}
		if rows.overCap() {
			rows.trim(&wr.table)
			p.member.row, p.member.exists = rows.members.Find(&wr.member)
			changed, trimmed = p.member.exists, true
		}
		if wr.team.Number != table.NoNumber {
			wr.table = b.editTeams(rows)
			some = wr.store(rows.schema.teams, &p.team, &wr.team, true) || some
		}
		first, some = first || i == 0 && changed, some || changed
		rows.idle = rows.idle && !changed
	}
	if trimmed {
		b.sweepAfter(1)
	}
	return first, some
}

// store puts a planned row into wr.table, and reports whether it differs.
func (wr *writer) store(s *rowSchema, p *rowPlan, m *table.Member, ranked bool) bool {
	switch {
	case !p.exists:
		p.words[s.Arrival] = wr.board.arrivals
		p.row, p.exists = wr.table.Insert(m, p.words, ranked), true
		return true
	case s.Terms.Compare(p.old, p.words) != 0:
		p.words[s.Arrival] = wr.board.arrivals
	case slices.Equal(p.old, p.words):
		return false
	}
	wr.table.Update(p.row, p.old, p.words)
	return true
}

func (wr *writer) storeTexts(s *rowSchema, r table.Row, edits []edit, updates []Update) (changed bool) {
	for _, e := range edits {
		i := slices.Index(s.Texts, int(e.field))
		if i >= 0 && wr.table.Text(r, i) != string(updates[e.update].Value) {
			wr.table.SetText(r, i, string(updates[e.update].Value))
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
