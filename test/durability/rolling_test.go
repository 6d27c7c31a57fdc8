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

// killDuringEndOfDay kills the server while a day drops out of a rolling window off the lock,
// at times with a snapshot under way. The window must come back with the rows of two whole days.
func (p program) killDuringEndOfDay(t *testing.T) {
	const rows = 10_000
	server, c := p.serve(t, "--manual-clock")
	expect(t, c, "LB.CREATE steps BY n DESC PERIOD last 2 day PERIOD day RETAIN 1", `"OK"`)
	writeDay := func() {
		line := []string{"ZADD", "steps"}
		for i := range rows {
			line = append(line, "1", fmt.Sprint(i))
		}
		c.Do(line...)
	}
	midnight := func(day int) string { return fmt.Sprint("LB.CLOCK ", day*24*60*60*1000) }
	writeDay()
	expect(t, c, midnight(1), `"OK"`)

	random := rand.New(rand.NewPCG(1, 2))
	for day := 2; day < 6; day++ {
		writeDay()
		conn, err := net.Dial("tcp", server.Addr())
		must(t, err)
		_, err = fmt.Fprintf(conn, "%s\r\n", midnight(day))
		must(t, err)
		if day%2 == 1 {
			c.Do("BGSAVE")
		}
		time.Sleep(time.Duration(random.Int64N(int64(5 * time.Millisecond))))
		server.Restart()
		_ = conn.Close()

		c = casetest.Dial(t, server.Addr())
		if openDay := c.Do(strings.Fields("LB.COUNT steps PERIOD day")...); openDay.String() != "0" {
			expect(t, c, "ZCOUNT steps 2 2", fmt.Sprint(rows))
			expect(t, c, midnight(day), `"OK"`)
		}
		expect(t, c, "ZCOUNT steps 1 1", fmt.Sprint(rows))
	}
}
