package bench

import (
	"fmt"
	"strconv"
	"testing"
	"time"
)

// A rolling is a daily board whose window is full. Each closed day has one in so many of
// the members, who take turns, and the open day has them all.
type rolling struct {
	ranking
	*server
	days, share int
	writing     float64 // the milliseconds of processor time that the quickest day took
}

func startRolling(b *testing.B, days, share int) *rolling {
	board := sortedSet(*members).board(fmt.Sprintf("PERIOD day PERIOD last %d day", days))
	r := &rolling{ranking: board, server: startWithClock(b, anyCore), days: days, share: share}
	board.create(b, r.server)
	for day := range days - 1 {
		writing := r.measure(1, func() {
			r.feed(b, r.size/share, func(i int) []string { return r.write(i*share+day%share, r.termsOn(day, i*share+day%share)) })
		})
		if took := milliseconds(time.Duration(writing.processor)); day == 0 || took < r.writing {
			r.writing = took
		}
		r.do(b, setClock(day+1)...)
	}
	r.feed(b, r.size, r.add)
	r.checkFrom(b, 0)
	return r
}

func (r *rolling) termsOn(day, member int) [3]int { return r.terms((day+1)*r.size + member) }

// checkFrom checks the window, whose first day is given, by its size and a member's score.
func (r *rolling) checkFrom(b *testing.B, first int) {
	window, score := "last"+strconv.Itoa(r.days), r.terms(0)[0]
	for day := first; day < r.days-1; day++ {
		if day%r.share == 0 {
			score += r.termsOn(day, 0)[0]
		}
	}
	r.expectRows(b, r.size, r.key, "PERIOD", window)
	if row := r.do(b, "LB.RANK", r.key, r.ranking.name(0), "PERIOD", window); row.Items[2].Text != strconv.Itoa(score) {
		b.Fatalf("the window has the row %s, want the score %d", row.JSON(), score)
	}
}

// endDay measures the end of the day at which the first drops out of the window, and fills the next.
func (r *rolling) endDay(b *testing.B) {
	waited := r.stall(b, setClock(r.days), []string{"LB.COUNT", r.key})
	r.checkFrom(b, 1)
	b.Run("Time", func(b *testing.B) { figures{tiebreak: waited.took, "writing": r.writing}.report(b, "ms") })
	b.Run("Waiting", waited.report)
	r.feed(b, r.size, r.add)
}

// BenchmarkRolling measures rolling windows: one of seven days with all members in each,
// and one of thirty days with a tenth of them in each.
func BenchmarkRolling(b *testing.B) {
	takesLong(b)
	daily, board := startWithClock(b, anyCore), sortedSet(*members).board("PERIOD day")
	board.fill(b, daily)
	for _, window := range []struct{ days, share int }{{7, 1}, {30, 10}} {
		b.Run("Last"+strconv.Itoa(window.days), func(b *testing.B) {
			r := startRolling(b, window.days, window.share)
			defer r.stop()
			b.Run("End", r.endDay)
			b.Run("Write", func(b *testing.B) {
				compare(b, "ns/op", r.updates().contender(b, tiebreak, r.server), board.updates().contender(b, "daily", daily))
			})
		})
	}
}
