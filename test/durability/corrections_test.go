package durability

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// killDuringCorrections kills the server in a stream of late writes and amendments, at
// times with a snapshot under way. Each changes a member's row and a team's, and a late
// write does so in two periods. The board must come back as after some whole number of them.
func (p program) killDuringCorrections(t *testing.T) {
	const members, steps = 500, 2000
	server, c := p.serve(t, "--manual-clock")
	expect(t, c, "LB.CREATE arena BY late DESC BY amended DESC TEAMS 2 PERIOD day PERIOD all GRACE 864000", `"OK"`)
	join := []string{"LB.JOIN", "arena", "red"}
	for i := range members {
		join = append(join, strconv.Itoa(i))
	}
	c.Do(join...)
	expect(t, c, "LB.WRITE arena 0 ADD late 0 ADD amended 0", "1")
	expect(t, c, "LB.CLOCK 1970-01-03T00:00:00Z", `"OK"`)
	total := func(view string) (sums [2]int) {
		for _, row := range c.Do(strings.Fields("LB.TOP arena -1 PERIOD " + view)...).Items {
			for i := range sums {
				n, _ := strconv.Atoi(row.Items[2+i].Text) // unset counts as 0
				sums[i] += n
			}
		}
		return sums
	}
	var stream strings.Builder
	for i := range steps {
		fmt.Fprintf(&stream, "LB.AMEND arena day:-2 %d ADD amended 1\r\nLB.WRITE arena %[1]d ADD late 1 AT 5\r\n", i%members)
	}

	random, before := rand.New(rand.NewPCG(1, 2)), [2]int{}
	for round := range 4 {
		conn, err := net.Dial("tcp", server.Addr())
		must(t, err)
		go func() { _, _ = conn.Write([]byte(stream.String())) }() // the kill may cut it short
		_, err = conn.Read(make([]byte, 1))
		must(t, err)
		if round%2 == 1 {
			c.Do("BGSAVE")
		}
		time.Sleep(time.Duration(random.Int64N(int64(3 * time.Millisecond))))
		server.Restart()
		_ = conn.Close()

		c = casetest.Dial(t, server.Addr())
		day := total("day:-2")
		late, amended := day[0]-before[0], day[1]-before[1]
		if all := [2]int{day[0], 0}; total("day:-2 TEAMS") != day || total("all") != all || total("all TEAMS") != all {
			t.Fatalf("round %d: the periods or the teams disagree with the day's totals %v", round, day)
		}
		if amended == 0 || amended != late && amended != late+1 {
			t.Fatalf("round %d: %d amendments and %d late writes are not the start of the stream", round, amended, late)
		}
		before = day
	}
}
