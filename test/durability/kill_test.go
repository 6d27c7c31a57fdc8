package durability

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A writer sends numbered transactions, in pipelines. Each puts its number on a
// board, where all rows tie, and counts itself in a string.
type writer struct {
	name               string
	pipeline           int
	sent, acknowledged int
}

// replyLines is how many lines answer one transaction: OK, QUEUED twice, and an
// array of two integers.
const replyLines = 6

// run writes until the connection breaks.
func (w *writer) run(t *testing.T, conn net.Conn, total *atomic.Int64) {
	replies := bufio.NewScanner(conn)
	for {
		var commands []byte
		for range w.pipeline {
			commands = fmt.Appendf(commands, "MULTI\r\nLB.WRITE %s %d SET score 1\r\nINCR %[1]s:count\r\nEXEC\r\n", w.name, w.sent)
			w.sent++
		}
		if _, err := conn.Write(commands); err != nil {
			return
		}
		for w.acknowledged < w.sent {
			for range replyLines {
				if !replies.Scan() {
					return
				}
			}
			if got := replies.Text(); !strings.HasPrefix(fmt.Sprint(":", w.acknowledged+1), got) { // the kill may cut it
				t.Errorf("%s: transaction %d got %q", w.name, w.acknowledged, got)
				return
			}
			w.acknowledged++
			total.Add(1)
		}
	}
}

// resume checks that the server has a prefix of what was sent, with all that was
// acknowledged, and goes on from there.
func (w *writer) resume(t *testing.T, c *casetest.Client) {
	t.Helper()
	rows := c.Do("LB.TOP", w.name, "-1").Items
	count, _ := strconv.Atoi(c.Do("GET", w.name+":count").Text) // nil is 0
	if len(rows) != count || count < w.acknowledged || count > w.sent {
		t.Fatalf("%s: %d rows and a count of %d, after %d were sent and %d acknowledged", w.name, len(rows), count, w.sent, w.acknowledged)
	}
	for i, row := range rows {
		if member := row.Items[1].Text; member != strconv.Itoa(i) {
			t.Fatalf("%s: position %d holds %s", w.name, i, member)
		}
	}
	w.sent, w.acknowledged = count, count
}

func (p program) killUnderWriters(t *testing.T, mode string) {
	server, c := p.serve(t, "--sync", mode)
	var writers []*writer
	for i := range 8 {
		w := &writer{name: fmt.Sprint("w", i), pipeline: 1 + i*i/2}
		expect(t, c, "LB.CREATE "+w.name+" BY score DESC", `"OK"`)
		writers = append(writers, w)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		var running sync.WaitGroup
		var total atomic.Int64
		for _, w := range writers {
			conn, err := net.Dial("tcp", server.Addr())
			must(t, err)
			running.Go(func() {
				defer func() { _ = conn.Close() }()
				w.run(t, conn, &total)
			})
		}
		deadline := time.Now().Add(time.Minute)
		for goal := 1 + random.Int64N(1000); total.Load() < goal && time.Now().Before(deadline); {
			time.Sleep(100 * time.Microsecond)
		}
		if random.IntN(3) > 0 {
			expect(t, c, "BGSAVE", `"Background saving started"`)
			time.Sleep(time.Duration(random.IntN(15_000)) * time.Microsecond)
		}
		server.Kill()
		running.Wait()
		if total.Load() == 0 {
			t.Fatal("no write was acknowledged")
		}

		server.Restart()
		c = casetest.Dial(t, server.Addr())
		for _, w := range writers {
			w.resume(t, c)
		}
	}
}
