package board

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// A rehearsal finds the error that a series of writes would run into, so that they
// can be refused together before the first is made. The zero value is ready, and
// one that has been used must be ended.
//
// Usually a write changes only its member's and its team's rows, so it is enough
// to note their planned words. Under CAP it can delete any row, so there the writes
// are made on a fork of the board, which copies the pages that it changes.
type rehearsal struct {
	rows   map[rehearsedRow][]int64
	forks  map[*Board]*Board
	reader *paged.Reader // keeps the boards that were forked as they are
}

// A rehearsedRow is a row of a member or a team in one period.
type rehearsedRow struct {
	board  *Board
	period periodRef
	member string
	team   table.Row
}

func (wr *writer) rehearsedMember(p *plan) rehearsedRow {
	return rehearsedRow{wr.board, p.period, string(wr.member.Name), table.NoNumber}
}

func (wr *writer) rehearsedTeam(p *plan) rehearsedRow {
	return rehearsedRow{wr.board, p.period, "", p.teamName.Number}
}

// resume starts p from the words that a rehearsal has noted, unless they are nil.
func (p *rowPlan) resume(words []int64) {
	p.exists = p.exists || words != nil
	copy(p.old, words)
	copy(p.words, words)
}

// try calls plan with a writer that sees b as the writes tried so far would leave it.
func (r *rehearsal) try(b *Board, plan func(*writer) error) error {
	capped := b.schema.def.Cap > 0
	if capped {
		b = r.forkOf(b)
	}
	wr := b.newWriter()
	defer wr.release()
	wr.rehearsed = r.rows
	if err := plan(wr); err != nil {
		return err
	}
	if capped {
		wr.carryOut()
	} else if b.schema.teams != nil || b.schema.computed != nil {
		r.note(wr)
	}
	return nil
}

// note keeps the words that a writer has planned.
func (r *rehearsal) note(wr *writer) {
	if r.rows == nil {
		r.rows = map[rehearsedRow][]int64{}
	}
	for i := range wr.plans {
		p := &wr.plans[i]
		if !p.applies {
			continue
		}
		r.rows[wr.rehearsedMember(p)] = slices.Clone(p.member.words)
		if p.teamName.Number != table.NoNumber {
			r.rows[wr.rehearsedTeam(p)] = slices.Clone(p.team.words)
		}
	}
}

func (r *rehearsal) forkOf(b *Board) *Board {
	if r.forks == nil {
		r.forks, r.reader = map[*Board]*Board{}, new(paged.Reader)
	}
	if r.forks[b] == nil {
		b.epochs.Freeze(r.reader, b)
		r.forks[b] = b.Fork()
	}
	return r.forks[b]
}

func (r *rehearsal) end() {
	if r.reader != nil {
		r.reader.Release()
	}
}
