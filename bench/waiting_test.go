package bench

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// A stall is what a client of another key saw of some work, in milliseconds.
type stall struct {
	took  float64 // the work
	worst float64 // the longest wait during it
	idle  float64 // the longest wait in as much time without it
}

func (s stall) report(b *testing.B) {
	figures{tiebreak: s.worst, "idle": s.idle, "work": s.took}.note(b, "ms")
}

// stall sends commands as one pipeline, while another client writes to another key.
func (s *server) stall(b *testing.B, commands ...[]string) stall {
	bystander := newProbe(b, s, 1, func(i int) []string { return []string{"ZADD", "other", strconv.Itoa(i), "member"} })
	c := sender{Client: servertest.Dial(b, s.addr)}
	defer func() { _ = c.Conn.Close() }()
	must(b, c.Conn.SetDeadline(time.Now().Add(patience)))
	s.awaitIdle(b)

	const last = "that was all"
	commands = append(slices.Clip(commands), []string{"ECHO", last})
	began, answered := time.Now(), make(chan error, 1)
	c.send(b, func(i int) []string { return commands[i] }, 0, len(commands))
	go func() { answered <- c.discardUntil(last + "\r\n") }()
	waits := bystander.until(b, func() bool { return len(answered) > 0 })
	took := time.Since(began)
	must(b, <-answered)

	s.awaitIdle(b)
	return stall{milliseconds(took), slices.Max(waits), slices.Max(bystander.until(b, after(took)))}
}

// discardUntil reads replies up to the given end. It does not parse them, which
// for a long one would take the processor from the client that is measured.
func (c *sender) discardUntil(end string) error {
	buffer := make([]byte, 256<<10)
	for kept := 0; ; {
		n, err := c.Conn.Read(buffer[kept:])
		text := buffer[:kept+n]
		switch {
		case err != nil:
			return err
		case kept == 0 && text[0] == '-':
			return fmt.Errorf("the server replied %q", text)
		case bytes.HasSuffix(text, []byte(end)):
			return nil
		}
		kept = copy(buffer, text[max(0, len(text)-len(end)):])
	}
}

// startLogging starts a server whose writes go through a log, but wait for no disk.
func startLogging(b *testing.B) *server {
	return startTiebreak(b, anyCore, "--dir", b.TempDir(), "--sync", "everysec", "--manual-clock")
}

// BenchmarkWaiting reports how long a client of another key waits during heavy work
// on a key with five times the members.
func BenchmarkWaiting(b *testing.B) {
	takesLong(b)
	set := sortedSet(5 * *members)
	half := set.size / 2
	measure := func(b *testing.B, s *server, name string, rows int, key string, command ...string) {
		b.Run(name, func(b *testing.B) {
			s.stall(b, command, []string{"ZCARD", key}).report(b)
			s.expect(b, strconv.Itoa(rows), "ZCARD", key)
			s.do(b, "DEL", "result")
		})
	}
	b.Run("SortedSet", func(b *testing.B) {
		s := startLogging(b)
		set.fill(b, s)
		measure(b, s, "ZRANGE", set.size, set.key, "ZRANGE", set.key, "0", "-1", "WITHSCORES")
		measure(b, s, "COPY", set.size, "result", "COPY", set.key, "result")
		s.do(b, "ZRANGESTORE", "half", set.key, "0", strconv.Itoa(half-1))
		measure(b, s, "ZUNIONSTORE", set.size, "result", "ZUNIONSTORE", "result", "2", set.key, "half")
		s.do(b, "DEL", "half")
		s.do(b, "COPY", set.key, "trimmed")
		measure(b, s, "ZREMRANGEBYRANK", set.size-half, "trimmed", "ZREMRANGEBYRANK", "trimmed", "0", strconv.Itoa(half-1))
		s.do(b, "DEL", "trimmed")
		measure(b, s, "ADOPT", set.size, set.key, "LB.CREATE", set.key, "BY", "score", "DESC", "ADOPT")
		s.expectRows(b, set.size, set.key)
	})
	b.Run("Board", func(b *testing.B) {
		s, board := startLogging(b), set.board("CARRY PERIOD day")
		board.fill(b, s)
		measure(b, s, "LB.TOP", board.size, board.key, "LB.TOP", board.key, "-1")
		measure(b, s, "COPY", board.size, "result", "COPY", board.key, "result")
		measure(b, s, "Carry", board.size, board.key, setClock(1)...)
		s.expectRows(b, board.size, board.key, "PERIOD", "day:-1")
		measure(b, s, "ZREMRANGEBYRANK", board.size-half, board.key, "ZREMRANGEBYRANK", board.key, "0", strconv.Itoa(half-1))
	})
}

// BenchmarkManyBoards has the members in daily boards of ten rows, and reports how
// long others wait for work on all of them.
func BenchmarkManyBoards(b *testing.B) {
	takesLong(b)
	s, boards := startLogging(b), *members/10
	daily := sortedSet(*members).board("PERIOD day")
	board := func(i int) ranking {
		daily.key = "board:" + strconv.Itoa(i)
		return daily
	}
	s.feed(b, boards, func(i int) []string { return board(i).createCommand() })
	s.feed(b, 10*boards, func(i int) []string { return board(i / 10).add(i) })

	b.Run("Midnight", func(b *testing.B) {
		s.stall(b, setClock(1)).report(b)
		s.expectRows(b, 0, board(boards-1).key)
		s.expectRows(b, 10, board(boards-1).key, "PERIOD", "day:-1")
	})
	b.Run("Erase", func(b *testing.B) {
		const erased = 50
		var commands [][]string
		for i := range erased {
			commands = append(commands, []string{"LB.ERASE", daily.name(i)})
		}
		all := s.stall(b, commands...)
		figures{tiebreak: all.worst, "one": all.took / erased}.note(b, "ms")
		s.expect(b, "0", commands[erased-1]...)
	})
}

// BenchmarkNewYear reports the most memory that a server takes while three periods
// are carried at once, beside what it took before.
func BenchmarkNewYear(b *testing.B) {
	takesLong(b)
	s, board := startWithClock(b, anyCore), sortedSet(*members).board("CARRY PERIOD month PERIOD quarter PERIOD year")
	s.do(b, setClock(364)...)
	board.fill(b, s)
	settle()
	before := s.held(b, resident)
	const resetPeak = "5" // see proc_pid_clear_refs(5)
	must(b, os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", s.process), []byte(resetPeak), 0o600))
	s.do(b, setClock(365)...)
	s.expectRows(b, board.size, board.key, "PERIOD", "year")
	s.expectRows(b, board.size, board.key, "PERIOD", "year:-1")
	s.awaitIdle(b)
	size := float64(board.size)
	figures{tiebreak: s.held(b, peakResident) / size, "before": before / size}.report(b, "B/member")
}
