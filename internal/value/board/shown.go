package board

import "github.com/tiebreakdb/tiebreak/internal/value/boarddef"

// What a page needs to know beyond a view's rows.

// Period describes the view's period.
func (v *View) Period() Period { return v.board.describe(v.period.kind, v.period.n) }

// Definition returns the definition of the view's period, which need not be the board's.
func (v *View) Definition() *boarddef.Definition { return v.rules.def }

// Hides reports whether a member is marked as hidden. Final periods do not follow
// the mark, so a view may have the row of such a member.
func (b *Board) Hides(member []byte) bool {
	return b.hidden > 0 && b.markOf(b.member(member).Number).hidden
}
