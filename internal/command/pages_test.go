package command_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command"
)

// A caller that has kept pages must reply as a new one does, whatever the writes.
func TestKeptPagesAreNeverStale(t *testing.T) {
	const members = 400
	c, random := newCaller(t, true), rand.New(rand.NewPCG(5, 6))
	c.raw("LB.CREATE b BY score DESC FIELD extra INT FIELD note TEXT RANKS SHARED 1 TEAMS 1 PERIOD day PERIOD all")
	c.raw("LB.CREATE carried BY score DESC TIES MEMBER RANKS DENSE 1 PERIOD day CARRY")
	c.raw("LB.CREATE lowest BY score ASC")
	day := int64(0)
	startDay := func() {
		day++
		c.raw("LB.CLOCK %s", time.Unix(day*86400, 0).UTC().Format(time.RFC3339))
		for i := range members {
			for _, key := range []string{"z", "b", "carried", "lowest"} {
				c.raw("ZADD %s %d m%[2]d", key, i)
			}
			c.raw("LB.JOIN b t%d m%d", i/3, i)
		}
	}
	startDay()
	startDay()
	// In each of these, M stands for a member and N for a number.
	writes := []string{
		"ZADD z N M", "ZADD z N M", "ZINCRBY z 0.5 M", "ZREM z M", "ZADD b N M", "ZADD carried N M", "ZINCRBY carried -1 M",
		"LB.WRITE b M SET extra N", "LB.WRITE b M SET note N", "LB.WRITE b M ADD score 1", "LB.DEL b M",
		"LB.HIDE b M", "LB.SHOW b M", "LB.JOIN b tN M", "LB.LEAVE b M", "ZADD lowest N M",
	}
	rareWrites := []string{
		"LB.ERASE M", "LB.ERASE M AS aliasN", "ZPOPMAX z", "ZPOPMIN z", "ZREMRANGEBYRANK z 3 5", "COPY z copy REPLACE",
		"ZADD copy N M", "ZUNIONSTORE z 1 z WEIGHTS -1", "COPY b twin REPLACE", "ZREMRANGEBYRANK carried 0 1",
	}
	reads := []string{
		"ZREVRANGE z 0 99 WITHSCORES", "ZREVRANGE z 0 99", "ZRANGE z 0 99 WITHSCORES", "ZRANGE z -100 -1", "ZREVRANGE z 28 127",
		"ZREVRANGE z 29 128", "ZREVRANGEBYSCORE z +inf -inf LIMIT 0 10", "ZREVRANGE copy 0 99", "ZREVRANGE b 0 99 WITHSCORES",
		"ZRANGE b 0 99", "ZRANGE carried 0 99 WITHSCORES", "LB.TOP b 100", "LB.TOP b 100 PERIOD all", "LB.TOP b 100 OFFSET 28",
		"LB.TOP b 100 WITHTEAM", "LB.TOP b 100 WITHPREVIOUS", "LB.TOP b 10 TEAMS", "LB.TOP b 10 TEAM t1", "LB.STANDINGS b m399 10",
		"LB.TOP carried 100", "LB.TOP b 100 PERIOD day:-1", "LB.TOP carried 100 PERIOD day:-1", "ZRANGE lowest 0 99", "ZREVRANGE lowest 0 99",
		"LB.AROUND b m390 9",
	}
	fillIn := func(write string) string {
		words := strings.Fields(write)
		for i, word := range words[1:] {
			if word == "M" {
				words[i+1] = fmt.Sprint("m", random.IntN(members))
			} else if stem, ok := strings.CutSuffix(word, "N"); ok {
				words[i+1] = fmt.Sprint(stem, random.IntN(members))
			}
		}
		return strings.Join(words, " ")
	}
	for round := range 250 {
		// A few reads at a time, so that their pages are still kept when they come again.
		chosen := random.Perm(len(reads))[:3]
		for range 8 {
			write := writes[random.IntN(len(writes))]
			switch n := random.IntN(400); {
			case n == 0:
				startDay()
			case n < 80:
				write = rareWrites[random.IntN(len(rareWrites))]
			}
			write = fillIn(write)
			c.Do(strings.Fields(write)...)
			fresh := *c
			fresh.context = command.NewContext(c.table)
			fresh.context.Caller = c
			resp3 := random.IntN(4) == 0
			c.context.Out.RESP3, fresh.context.Out.RESP3 = resp3, resp3
			for _, i := range chosen {
				if got, want := c.raw("%s", reads[i]), fresh.raw("%s", reads[i]); got != want {
					t.Fatalf("round %d, after %s: %s\n got %q\nwant %q", round, write, reads[i], got, want)
				}
			}
			c.context.Out.RESP3 = false
		}
	}
}
