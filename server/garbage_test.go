package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// Only a ranking too large for the cache has its rows fetched ahead.
func TestLargeRankingsMakeNoGarbage(t *testing.T) {
	const members = 5000
	c := servertest.Start(t, server.Options{MaxMemory: 1 << 40}).Dial()
	c.Do("LB.CREATE", "b", "BY", "score", "DESC")
	for i := range members {
		c.Write(fmt.Sprintf("ZADD z %d m%[1]d\r\nLB.WRITE b m%[1]d SET score %[1]d\r\n", i))
	}
	for range 2 * members {
		c.Read()
	}
	for _, commands := range []string{
		"ZADD z 4000 m1\r\nZADD z 1 m1\r\n",
		"ZINCRBY z 4000 m1\r\nZINCRBY z -4000 m1\r\n",
		"ZREVRANK z m2\r\nZSCORE z m3\r\n",
		"ZREVRANGE z 0 99 WITHSCORES\r\nZRANGEBYSCORE z 10 20\r\n",
		"ZCOUNT z 10 20\r\nZCARD z\r\n",
		"LB.WRITE b m1 SET score 4000\r\nLB.WRITE b m1 SET score 1\r\n",
		"LB.RANK b m2\r\nLB.TOP b 100\r\n",
	} {
		t.Run(strings.Fields(commands)[0], func(t *testing.T) {
			c.Write(commands)
			replies := c.Read().Raw + c.Read().Raw
			if strings.Contains(replies, "-ERR") {
				t.Fatal(replies)
			}
			expectNoAllocations(t, c, []byte(strings.Repeat(commands, 8)), strings.Repeat(replies, 8))
		})
	}
}
