package durability

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// killDuringAlter kills the server while LB.ALTER sorts a board off the lock, at times
// with a snapshot under way. The board must come back wholly under one definition.
func (p program) killDuringAlter(t *testing.T) {
	const rows = 10_000
	definitions := [...]string{
		"BY score DESC FIELD time INT PERIOD all PERIOD season 2020-01-01 36500",
		"BY time ASC BY score ASC FIELD score INT LET sum score+time TIES LAST PERIOD season 2020-01-01 36500 PERIOD all",
	}
	server, c := p.serve(t, "--sync", "always")
	expect(t, c, "LB.CREATE arena "+definitions[0], `"OK"`)
	for first := 0; first < rows; first += 1000 {
		line := []string{"LB.MWRITE"}
		for i := first; i < first+1000; i++ {
			line = append(line, strings.Fields(fmt.Sprint("ROW arena ", i, " SET score ", i%97, " SET time ", i%89))...)
		}
		c.Do(line...)
	}
	whole := func() string {
		return fmt.Sprint(c.Pipeline([]string{"LB.TOP", "arena", "-1", "PERIOD", "all"}, []string{"LB.TOP", "arena", "-1", "PERIOD", "season"}))
	}

	var want [len(definitions)]string
	want[0] = whole()
	began := time.Now()
	expect(t, c, "LB.ALTER arena "+definitions[1], `"OK"`)
	took := time.Since(began)
	want[1] = whole()
	expect(t, c, "LB.TOP arena 1", `[[1,"8633","0","0","0"]]`)

	random, present := rand.New(rand.NewPCG(1, 2)), 1
	for round := range 6 {
		conn, err := net.Dial("tcp", server.Addr())
		must(t, err)
		_, err = fmt.Fprintf(conn, "LB.ALTER arena %s FORCE\r\n", definitions[1-present])
		must(t, err)
		if round%2 == 1 {
			c.Do("BGSAVE")
		}
		time.Sleep(time.Duration(random.Int64N(int64(took))))
		server.Restart()
		reply := make([]byte, len("+OK"))
		_, _ = conn.Read(reply) // the kill may have come first
		_ = conn.Close()

		c = casetest.Dial(t, server.Addr())
		if c.Do(strings.Fields("LB.CREATE arena "+definitions[1-present])...).Text == "OK" {
			present = 1 - present
		} else if string(reply) == "+OK" {
			t.Fatalf("round %d: a change that was acknowledged is lost", round)
		}
		if whole() != want[present] {
			t.Fatalf("round %d: the rows are not those of %s", round, definitions[present])
		}
	}
}
