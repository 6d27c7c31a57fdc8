package failover

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
)

func init() { logging.Disable() } // go-redis prints each failed dial.

// retry sends a command until it is acknowledged or ctx ends.
func retry(ctx context.Context, client redis.UniversalClient, command ...any) error {
	for ; ; time.Sleep(10 * time.Millisecond) {
		if err := client.Do(ctx, command...).Err(); err == nil || ctx.Err() != nil {
			return err
		}
	}
}

// killedLeaders also shows that go-redis's Sentinel client follows a failover.
func (p program) killedLeaders(t *testing.T) {
	const writers, members, kills = 8, 20, 4
	cl := p.plan(t).start()
	client := cl.sentinelClient()
	clustertest.Eventually(t, func() error { return client.Do(t.Context(), "LB.CREATE", "arena", "BY", "score", "DESC").Err() })

	var totals [members]atomic.Int64
	var acknowledged atomic.Int64
	var stop atomic.Bool
	var writing sync.WaitGroup
	for w := range writers {
		writing.Go(func() {
			for i := 0; !stop.Load(); i++ {
				member := (w + i*7) % members // at one point each, so that ties are many
				if retry(t.Context(), client, "LB.WRITE", "arena", member, "ADD", "score", 1, "ID", fmt.Sprint(w, "-", i)) != nil {
					return
				}
				totals[member].Add(1)
				acknowledged.Add(1)
			}
		})
	}
	awaitWrites := func(n int64) {
		want := acknowledged.Load() + n
		clustertest.Eventually(t, func() error {
			if acknowledged.Load() < want {
				return fmt.Errorf("write %d has not been acknowledged", want)
			}
			return nil
		})
	}
	for range kills {
		awaitWrites(200)
		leader := cl.leader()
		leader.Kill()
		killed := time.Now()
		awaitWrites(writers + 1) // more than can have been under way
		pause := time.Since(killed)
		t.Logf("writes resumed %v after %s was killed", pause.Round(time.Millisecond), leader.name)
		if pause > 5*time.Second {
			t.Error("that is more than 5 seconds")
		}
		leader.Restart()
		cl.awaitCaughtUp()
	}
	stop.Store(true)
	writing.Wait()

	var top []any
	clustertest.Eventually(t, func() (err error) {
		top, err = client.Do(t.Context(), "LB.TOP", "arena", members).Slice()
		return err
	})
	for _, row := range top {
		var rank, member int
		var score int64
		if _, err := fmt.Sscanf(fmt.Sprint(row), "[%d %d %d]", &rank, &member, &score); err != nil || score != totals[member].Load() {
			t.Errorf("the row %v (%v), where %d points were acknowledged", row, err, totals[member].Load())
		}
	}
	if len(top) != members {
		t.Errorf("the board has %d rows", len(top))
	}
	for _, n := range cl.nodes {
		cl.await(n, fmt.Sprint(top), "LB.TOP", "arena", members)
	}

	for _, n := range cl.nodes {
		n.Kill()
	}
	for _, n := range cl.nodes {
		n.Restart()
	}
	for _, n := range cl.nodes {
		cl.await(n, fmt.Sprint(top), "LB.TOP", "arena", members)
	}
}
