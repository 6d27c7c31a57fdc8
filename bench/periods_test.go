package bench

import (
	"strconv"
	"testing"
	"time"
)

func startWithClock(b *testing.B, where placement) *server {
	return startTiebreak(b, where, "--memory-only", "--manual-clock")
}

// setClock returns the command that moves a manual clock to a day, counted from its start.
func setClock(day int) []string {
	return []string{"LB.CLOCK", time.Unix(0, 0).UTC().AddDate(0, 0, day).Format(time.RFC3339)}
}

// expectRows fails unless a view of a board has so many rows.
func (s *server) expectRows(b *testing.B, rows int, key string, view ...string) {
	s.expect(b, strconv.Itoa(rows), append([]string{"LB.COUNT", key}, view...)...)
}

// BenchmarkPeriods measures what periods and remembered writes cost.
func BenchmarkPeriods(b *testing.B) {
	takesLong(b)
	b.Run("ThreeKinds", threeKinds)
	b.Run("SmallBoards", smallBoards)
	b.Run("Century", func(b *testing.B) { century(b, "PERIOD day", false) })
	b.Run("CenturyCarried", func(b *testing.B) { century(b, "CARRY PERIOD day", true) })
	b.Run("Memory", memoryAfterADay)
}

func threeKinds(b *testing.B) {
	enter := func(name, periods string) contender {
		s, board := startWithClock(b, serverCore), sortedSet(*members).board(periods)
		board.fill(b, s)
		return board.updates().contender(b, name, s)
	}
	compare(b, "ns/op", enter(tiebreak, "PERIOD month PERIOD quarter PERIOD year"), enter("one", "PERIOD month"))
}

// smallBoards ends a day on many boards of ten rows. Beside how long others
// wait, it reports the processor time, which also has the collecting that follows.
func smallBoards(b *testing.B) {
	s, boards := startWithClock(b, serverCore), *members/100
	daily := sortedSet(*members).board("PERIOD day")
	board := func(i int) ranking {
		daily.key = "board:" + strconv.Itoa(i)
		return daily
	}
	s.feed(b, boards, func(i int) []string { return board(i).createCommand() })
	pause, processor := samples{}, samples{}
	for day := range *rounds {
		s.feed(b, 10*boards, func(i int) []string { return board(i / 10).add(i) })
		s.awaitIdle(b)
		processor.add(tiebreak, s.measure(boards, func() {
			pause.add(tiebreak, nanosecondsEach(boards, func() { s.do(b, setClock(day+1)...) }))
			s.awaitIdle(b)
		}).processor)
		s.expectRows(b, 0, board(boards-1).key)
		s.expectRows(b, 10, board(boards-1).key, "PERIOD", "day:-1")
	}
	pause.medians().note(b, "pause-ns/board")
	processor.medians().note(b, "ns/board")
}

// century moves the clock of a daily board by a hundred years, and reads it.
func century(b *testing.B, clauses string, carried bool) {
	const days = 36525
	board, rows := sortedSet(*members/100).board(clauses), 0
	if carried {
		rows = board.size
	}
	compare(b, "ms", contender{tiebreak, func() float64 {
		s := startWithClock(b, serverCore)
		defer s.stop()
		board.fill(b, s)
		began := time.Now()
		s.do(b, setClock(days)...)
		s.expectRows(b, rows, board.key)
		took := time.Since(began)
		s.expectRows(b, board.size, board.key, "PERIOD", "day:-"+strconv.Itoa(days))
		return milliseconds(took)
	}})
}

// memoryAfterADay compares the resident size once writes need no longer be
// remembered with that of the day before.
func memoryAfterADay(b *testing.B) {
	s, small := startWithClock(b, serverCore), sortedSet(1000).board("")
	small.fill(b, s)
	s.feed(b, *members, func(i int) []string { return append(small.update(i), "ID", strconv.Itoa(i)) })
	each := func() float64 {
		settle()
		return s.held(b, resident) / float64(*members)
	}
	forgotten := figures{"remembered": each()}
	s.do(b, setClock(1)...)
	s.awaitIdle(b)
	forgotten[tiebreak] = each()
	b.Run("Forgotten", func(b *testing.B) { forgotten.report(b, "B/write") })
}

// BenchmarkViews compares a read in each view with the same on a board a
// hundredth of the size, where a read that took O(n) would cost a hundredth.
// LB.AROUND finds a member's position, seeks another and walks from there.
func BenchmarkViews(b *testing.B) {
	takesLong(b)
	start := func(size int) (*server, ranking) {
		s, board := startWithClock(b, serverCore), sortedSet(size).board("PERIOD day TEAMS 3")
		board.create(b, s)
		// Half of the members are in one team, and the others in teams of five.
		s.feed(b, size, func(i int) []string {
			if i < size/2 {
				return []string{"LB.JOIN", board.key, "half", board.name(i)}
			}
			return []string{"LB.JOIN", board.key, board.name((i - size/2) / 5), board.name(i)}
		})
		board.fill(b, s)
		s.do(b, setClock(1)...)
		board.fill(b, s)
		s.awaitIdle(b)
		return s, board
	}
	big, whole := start(*members)
	small, hundredth := start(*members / 100)
	for _, view := range []struct {
		name    string
		clauses []string
		share   int // one name in so many has a row there
	}{
		{"Open", nil, 1},
		{"Closed", []string{"PERIOD", "day:-1"}, 1},
		{"WithPrevious", []string{"WITHPREVIOUS"}, 1},
		{"Team", []string{"TEAM", "half"}, 2},
		{"ClosedTeam", []string{"TEAM", "half", "PERIOD", "day:-1"}, 2},
		{"Teams", []string{"TEAMS"}, 10},
	} {
		b.Run(view.name, func(b *testing.B) {
			enter := func(name string, s *server, board ranking) contender {
				around := func(member string) []string {
					return append([]string{"LB.AROUND", board.key, member, "5"}, view.clauses...)
				}
				reads := board.load(around(board.prefix + random)...)
				reads.ops, reads.below = reads.ops/10, board.size/view.share
				if reply := s.do(b, around(board.name(reads.below-1))...); len(reply.Items) != 5 {
					b.Fatalf("%q got %s", reads.command, reply.JSON())
				}
				return reads.contender(b, name, s)
			}
			compare(b, "ns/op", enter(tiebreak, big, whole), enter("hundredth", small, hundredth))
		})
	}
}

// BenchmarkLargePeriodEnd reports how long others wait when a period ends.
func BenchmarkLargePeriodEnd(b *testing.B) {
	set := sortedSet(largeSize(b))
	b.Run("Plain", func(b *testing.B) {
		s, board := startWithClock(b, anyCore), set.board("PERIOD day")
		board.fill(b, s)
		figures{"idle": s.pause(b, board.size, "PING"), tiebreak: s.pause(b, board.size, setClock(1)...)}.note(b, "ms")
		s.expectRows(b, 0, board.key)
		s.expectRows(b, board.size, board.key, "PERIOD", "day:-1")
	})
	// Writing counts only the server's time, so that a slow client does not flatter the pause.
	b.Run("Carry", func(b *testing.B) {
		s, board := startWithClock(b, anyCore), set.board("CARRY PERIOD day")
		writing := s.measure(1, func() { board.fill(b, s) }).processor
		figures{"writing": milliseconds(time.Duration(writing)), tiebreak: s.pause(b, board.size, setClock(1)...)}.report(b, "ms")
		s.expectRows(b, board.size, board.key)
		s.expectRows(b, board.size, board.key, "PERIOD", "day:-1")
	})
}
