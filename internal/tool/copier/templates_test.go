package copier

import (
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

func TestSortedSetsUnderATemplateKeepTheirOrder(t *testing.T) {
	p := newPair(t)
	p.run(p.from, "ZADD r:new 1 a 1 b inf ", "ZADD r:plain 1 a 1 b", "ZADD r:board 1 a 1 b", "ZADD r:large"+many(3000, "1 m%d"),
		"ZADD r:int:1 0.5 a", "SET r:string x", "ZADD other 1 a")
	p.run(p.to, "ZADD r:plain 9 stale", "LB.TEMPLATE SET r: BY score DESC ZSET", "LB.TEMPLATE SET r:int: BY score DESC", "ZADD r:board 9 stale")

	report, err := p.copy("*")
	if err == nil || !strings.Contains(report, "4 sorted sets into boards") || !strings.Contains(report, "1 because it does not fit its board") {
		t.Fatalf("got %v\n%s", err, report)
	}
	for _, key := range []string{"r:new", "r:plain", "r:board", "r:large"} {
		command := "ZREVRANGE " + key + " 0 -1 WITHSCORES"
		p.expect(command, p.run(p.from, command).JSON())
		p.expect("LB.COUNT "+key, p.run(p.from, "ZCARD "+key).JSON())
	}
	p.expect("EXISTS r:int:1", "0")
	p.expect("EXISTS r:string other", "2")
}

func TestABoardThatPassesForASortedSetIsCopiedWhole(t *testing.T) {
	p := &pair{t: t, fromAddr: servertest.Start(t, server.Options{}).Addr, toAddr: servertest.Start(t, server.Options{}).Addr}
	p.from, p.to = servertest.Dial(t, p.fromAddr), servertest.Dial(t, p.toAddr)
	p.run(p.from, "LB.CREATE z BY score DESC ZSET", "ZADD z 1 a 1 b inf ", "LB.WRITE z c SET score -inf ID once WITHROW")
	if report, err := p.copy("*"); err != nil {
		t.Fatalf("got %v\n%s", err, report)
	}
	p.expect("LB.TOP z -1", `[[1,"","inf"],[2,"a","1"],[3,"b","1"],[4,"c","-inf"]]`)
}
