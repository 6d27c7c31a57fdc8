package bench

import (
	"strings"
	"testing"
	"time"
)

// BenchmarkAlter measures LB.ALTER, and how long a client of another key waits meanwhile.
func BenchmarkAlter(b *testing.B) {
	takesLong(b)
	b.Run("Sort", func(b *testing.B) { alterOrder(b, "") })
	b.Run("SortWeekly", func(b *testing.B) { alterOrder(b, "PERIOD week") })
	b.Run("Schedule", alterSchedule)
}

func (r ranking) alterCommand() []string {
	return append([]string{"LB.ALTER", r.key, "FORCE"}, strings.Fields(r.clauses)...)
}

// alterOrder sorts a board by another first term and back, beside writing its rows.
// Writing counts only the server's time, so that a slow client does not flatter the change.
func alterOrder(b *testing.B, clauses string) {
	s, board := startLogging(b), sortedSet(*members).board(clauses)
	other := board
	other.clauses = "BY time ASC BY score DESC BY count ASC " + clauses
	board.create(b, s)
	writing := s.measure(1, func() { s.feed(b, board.size, board.add) }).processor

	took, waits := samples{}, samples{}
	for range *rounds {
		for _, next := range []ranking{other, board} {
			stall := s.stall(b, next.alterCommand())
			took.add(tiebreak, stall.took)
			waits.add(tiebreak, stall.worst)
			waits.add("idle", stall.idle)
		}
		board.check(b, s)
	}
	took.add("writing", milliseconds(time.Duration(writing)))
	b.Run("Time", func(b *testing.B) { took.medians().report(b, "ms") })
	b.Run("Waiting", func(b *testing.B) { waits.medians().note(b, "ms") })
}

// alterSchedule changes RETAIN, REMEMBER, GRACE and CLOSES, beside the same on a board
// a hundredth of the size.
func alterSchedule(b *testing.B) {
	const changes = 1000
	schedules := [...]string{
		"PERIOD day RETAIN 7",
		"PERIOD day RETAIN 30 REMEMBER 60 GRACE 3600 CLOSES 2100-01-01T00:00:00Z",
	}
	enter := func(name string, size int) contender {
		s, set := startWithClock(b, serverCore), sortedSet(size)
		set.board(schedules[0]).fill(b, s)
		return contender{name, func() float64 {
			return s.measure(changes, func() {
				s.feed(b, changes, func(i int) []string { return set.board(schedules[1-i%2]).alterCommand() })
			}).processor
		}}
	}
	compare(b, "ns/op", enter(tiebreak, *members), enter("hundredth", *members/100))
}
