package copier

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// newTiebreakPair returns two servers whose manual clocks are at the given times.
func newTiebreakPair(t *testing.T, fromTime, toTime string) *pair {
	from, to := servertest.Start(t, server.Options{ManualClock: true}), servertest.Start(t, server.Options{ManualClock: true})
	p := &pair{t: t, fromAddr: from.Addr, toAddr: to.Addr, from: from.Dial(), to: to.Dial()}
	p.run(p.from, "LB.CLOCK "+fromTime)
	p.run(p.to, "LB.CLOCK "+toTime)
	return p
}

func TestABoardOfAnotherTiebreakArrivesWhole(t *testing.T) {
	p := newTiebreakPair(t, "2026-02-10T00:00:00Z", "2026-03-20T00:00:00Z")
	p.run(p.from,
		"LB.CREATE cup BY goals DESC PERIOD month ZONE Europe/Paris TEAMS 1", "LB.JOIN cup red ann bob",
		"LB.WRITE cup ann SET goals 2", "LB.CLOCK 2026-03-10T00:00:00Z", "LB.WRITE cup bob ADD goals 3",
		"LB.WRITE cup cy SET goals 9", "LB.HIDE cup cy", "EXPIRE cup 500", "SET plain v",
		"LB.CREATE large BY n DESC FIELD note TEXT")
	for i := range 60 { // several pieces
		p.run(p.from, fmt.Sprint("LB.WRITE large m", i, " SET n 1 SET note ", strings.Repeat("x", 60_000)))
	}
	p.run(p.to, "LB.CREATE cup BY other ASC", "SET large old EX 100")

	report, err := p.copy("*")
	if want := "Keys copied: 3, of which 2 replaced a key\n       2 boards\n       1 string\nKeys skipped: 0\n"; err != nil || report != want {
		t.Fatalf("got %v\n%s", err, report)
	}
	for _, command := range []string{
		"DBSIZE", "TTL cup", "TTL large", "LB.PERIODS cup", "LB.TOP cup 9 WITHTEAM", "LB.TOP cup 9 PERIOD month:-1 TEAMS",
		"LB.RANK cup cy", "LB.TOP large -1",
	} {
		p.expect(command, p.run(p.from, command).JSON())
	}
}

func TestARefusedBoardLeavesItsKeyAlone(t *testing.T) {
	p := newTiebreakPair(t, "2036-01-01T00:00:00Z", "2026-01-01T00:00:00Z")
	p.run(p.from, "LB.CREATE daily BY n DESC PERIOD day", "EXPIRE daily 5", "LB.CREATE lasting BY n DESC")
	p.run(p.to, "SET daily old")
	report, err := p.copy("*")
	if err == nil || !strings.Contains(report, "1 board\n") || !strings.Contains(report, "made at 2036-01-01") {
		t.Errorf("got %v\n%s", err, report)
	}
	p.expect("DBSIZE", "2")
	p.expect("GET daily", `"old"`)
	p.expect("TTL daily", "-1")
}
