package failover

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
)

// scripts checks that each node stops a runaway script at the same point: as the leader,
// as a follower, and after a restart. Heavy work in a script must run in place on all of them.
func (p program) scripts(t *testing.T) {
	cl := clustertest.Start(t, string(p))
	client := cl.SentinelClient()
	must(t, clustertest.Retry(t.Context(), client, "LB.TEMPLATE", "SET", "rank:", "BY", "score", "DESC", "ZSET"))
	must(t, clustertest.Retry(t.Context(), client, "EVAL", "for i = 1, 10000 do redis.call('zadd', 'z', math.random(100), i) end return 1", 0))

	for _, step := range []string{
		"local _ = ('x'):rep(math.random(1e7))",
		"redis.call('copy', 'z', 'rank:z', 'replace') redis.call('incrby', 'steps', redis.call('zrandmember', 'rank:z'))",
	} {
		script := "while true do redis.call('incr', 'steps') pcall(function() " + step + " end) end"
		clustertest.Eventually(t, func() error {
			if err := client.Eval(t.Context(), script, nil).Err(); err == nil || !strings.Contains(err.Error(), "used up its budget") {
				return fmt.Errorf("%s: got %w", script, err)
			}
			return nil
		})
	}
	steps, err := client.Get(t.Context(), "steps").Result()
	must(t, err)
	restarted := cl.Leader()
	restarted.Kill()
	restarted.Restart()
	must(t, clustertest.Retry(t.Context(), client, "SET", "later", "1"))
	for _, n := range cl.Nodes {
		n.Await("1", "GET", "later")
		n.Await(steps, "GET", "steps")
	}
}
