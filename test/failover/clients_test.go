package failover

import (
	"bufio"
	"context"
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
)

func (p program) redisPy(t *testing.T) {
	if exec.Command("python3", "-c", "import redis").Run() != nil {
		redistest.Missing(t, "python3 with redis-py is not installed")
	}
	cl := clustertest.Start(t, string(p))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	script := exec.CommandContext(ctx, "python3", append([]string{"testdata/sentinel.py"}, cl.ClientAddresses()...)...)
	script.Stderr = t.Output()
	in, err := script.StdinPipe()
	must(t, err)
	out, err := script.StdoutPipe()
	must(t, err)
	must(t, script.Start())
	scores := bufio.NewScanner(out)
	addPoint := func(want string) {
		t.Helper()
		if _, err := fmt.Fprintln(in, want); err != nil || !scores.Scan() || scores.Text() != want {
			t.Errorf("the score is %q (%v), want %s", scores.Text(), err, want)
		}
	}
	addPoint("1")
	killed := cl.Leader()
	killed.Kill()
	addPoint("2")
	killed.Restart()
	cl.AwaitCaughtUp()
	must(t, cl.Leader().Redis.Do(ctx, "LB.CLUSTER", "REMOVE", cl.Leader().Name).Err()) // It runs on, deposed.
	addPoint("3")
	must(t, in.Close())
	must(t, script.Wait())
}

// ring spreads boards over two clusters as docs/replication.md does.
func (p program) ring(t *testing.T) {
	clusters := map[string]*clustertest.Cluster{"one": clustertest.Start(t, string(p)), "two": clustertest.Start(t, string(p))}
	ring := redis.NewRing(&redis.RingOptions{
		Addrs:       map[string]string{"one": "one", "two": "two"},
		NewClient:   func(shard *redis.Options) *redis.Client { return clusters[shard.Addr].SentinelClient() },
		HeartbeatFn: func(context.Context, *redis.Client) bool { return true },
	})
	defer func() { must(t, ring.Close()) }()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()

	const boards = 16
	addPoints := func(token string) {
		for i := range boards {
			must(t, clustertest.Retry(ctx, ring, "LB.WRITE", fmt.Sprint("league:", i), "ann", "ADD", "score", 1, "ID", token))
		}
	}
	for i := range boards {
		must(t, clustertest.Retry(ctx, ring, "LB.CREATE", fmt.Sprint("league:", i), "BY", "score", "DESC"))
	}
	addPoints("first")
	clusters["one"].Leader().Kill()
	addPoints("second")

	clustertest.Eventually(t, func() error {
		one, two := clusters["one"].Leader().Redis.DBSize(ctx).Val(), clusters["two"].Leader().Redis.DBSize(ctx).Val()
		if one == 0 || two == 0 || one+two != boards {
			return fmt.Errorf("the clusters have %d and %d boards", one, two)
		}
		for i := range boards {
			if score, err := ring.ZScore(ctx, fmt.Sprint("league:", i), "ann").Result(); score != 2 {
				return fmt.Errorf("board %d has the score %v (%w)", i, score, err)
			}
		}
		return nil
	})
}
