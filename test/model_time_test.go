package test

import (
	"slices"
	"strconv"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// stepInTime at times ends a round, corrects a row or alters a board, and
// reports whether it did anything. It also sees to it that a board which takes
// no writes does not stay so for long.
func (h *history) stepInTime(board int) bool {
	s := h.boards[board]
	switch {
	case h.chance(7):
		h.send(h.amend(s))
	case h.chance(2) && !s.adopted: // in which order adopted rows reached their values is not specified
		h.alter(s)
	case h.chance(2) && (s.has("PERIOD round") || h.chance(5)):
		h.send(h.nextRound(s))
		s.cursorTime = time.Time{} // as if the clock had moved
		h.learnPeriods(s)
	case h.isAhead(s) && h.chance(5):
		h.passTime(s)
	case (h.isOver(s) || h.isAhead(s)) && h.chance(1):
		h.create(board)
	default:
		return false
	}
	return true
}

func (h *history) alter(s *sketch) {
	next := h.redesign(s.design)
	line := "LB.ALTER " + s.key + " " + next.String()
	// The write is prefetched under one definition, and made under the next.
	h.send(line+h.maybe(30, "FORCE"), h.write(s))
	if h.steps[len(h.steps)-2].got.Type == casetest.ErrorType && h.send(line+" FORCE").Type == casetest.ErrorType {
		h.send(s.create())
		return
	}
	// It is not specified what becomes of a cursor whose order has changed and
	// changed back, or whose period or table has been replaced by a namesake.
	replaced := func(start string) bool { return !slices.Equal(s.operands(start), next.operands(start)) }
	if s.alteredInWalk || slices.ContainsFunc([]string{"TEAMS", "OPENS", "PERIOD every", "PERIOD season", "PERIOD last"}, replaced) {
		s.cursor = "0"
	}
	s.former, s.design, s.alteredInWalk, s.cursorTime = s.design, next, true, time.Time{}
	s.tiedByName = s.tiedByName || s.has("TIES MEMBER")
	if h.chance(5) {
		h.restart()
	}
	h.learnPeriods(s)
	if h.chance(50) {
		h.send(append(h.wholeReads(s), s.create())...)
	}
}

// learnPeriods notes the newest few periods, and the others that have rows.
func (h *history) learnPeriods(s *sketch) {
	s.labels, s.edges, s.round = nil, nil, 1
	for i, period := range h.send("LB.PERIODS " + s.key).Items {
		label := period.Items[0].Text
		if n, err := strconv.Atoi(label[1:]); err == nil && label[0] == 'R' {
			s.round = max(s.round, n)
		}
		if i >= 2 && period.Items[3].Text == "0" {
			continue
		}
		s.labels = append(s.labels, label)
		for _, bound := range period.Items[1:3] {
			if t, err := time.Parse(time.RFC3339, bound.Text); err == nil {
				s.edges = append(s.edges, t.UTC())
			}
		}
	}
}
