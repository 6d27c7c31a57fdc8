package bench

import (
	"slices"
	"testing"
	"time"
)

// BenchmarkCorrections measures late writes and amendments in a closed day, beside
// ordinary writes in an open one with the same rows.
func BenchmarkCorrections(b *testing.B) {
	takesLong(b)
	board := sortedSet(*members).board("PERIOD day GRACE 864000")
	amendment := func(write []string) []string {
		return slices.Concat([]string{"LB.AMEND", board.key, "day:-1"}, write[2:])
	}

	// Writing counts only the server's time, so that a slow client does not flatter the amendment.
	b.Run("First", func(b *testing.B) {
		s := startLogging(b)
		board.create(b, s)
		writing := s.measure(1, func() { s.feed(b, board.size, board.add) }).processor
		s.do(b, setClock(1)...)
		stall := s.stall(b, amendment(board.update(0)))
		s.expectRows(b, board.size, board.key, "PERIOD", "day:-1")
		b.Run("Time", func(b *testing.B) {
			figures{tiebreak: stall.took, "writing": milliseconds(time.Duration(writing))}.report(b, "ms")
		})
		b.Run("Waiting", stall.report)
	})

	open, closed := startWithClock(b, serverCore), startWithClock(b, serverCore)
	board.fill(b, open, closed)
	closed.do(b, setClock(1)...)
	write := board.updates().command
	measure := func(name string, command []string) {
		b.Run(name, func(b *testing.B) {
			compare(b, "ns/op", board.load(command...).contender(b, tiebreak, closed), board.updates().contender(b, "ordinary", open))
			closed.expectRows(b, 0, board.key)
			closed.expectRows(b, board.size, board.key, "PERIOD", "day:-1")
		})
	}
	measure("Amend", amendment(write))
	measure("Late", append(slices.Clip(write), "AT", "1970-01-01T12:00:00Z"))
}
