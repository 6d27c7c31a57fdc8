package clustertest

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// TallyWriters is how many writes of a Tally can be under way at once.
	TallyWriters = 8
	tallyMembers = 20
)

// Retry sends a command until it is acknowledged or ctx ends.
func Retry(ctx context.Context, client redis.UniversalClient, command ...any) error {
	for ; ; time.Sleep(10 * time.Millisecond) {
		if err := client.Do(ctx, command...).Err(); err == nil || ctx.Err() != nil {
			return err
		}
	}
}

// A Tally adds points to a board through a Sentinel client, and counts those that
// were acknowledged. Each write has an ID and is retried, so the counts are exact.
type Tally struct {
	cluster      *Cluster
	client       *redis.Client
	totals       [tallyMembers]atomic.Int64
	acknowledged atomic.Int64
	stopped      atomic.Bool
	writers      sync.WaitGroup
}

// StartTally creates the board, and writes to it until Check is called.
func (c *Cluster) StartTally() *Tally {
	c.tb.Helper()
	ctx := c.tb.Context()
	t := &Tally{cluster: c, client: c.SentinelClient()}
	Eventually(c.tb, func() error { return t.client.Do(ctx, "LB.CREATE", "arena", "BY", "score", "DESC").Err() })
	for w := range TallyWriters {
		t.writers.Go(func() {
			for i := 0; !t.stopped.Load() && ctx.Err() == nil; i++ {
				member := (w + i*7) % tallyMembers // at one point each, so that ties are many
				if Retry(ctx, t.client, "LB.WRITE", "arena", member, "ADD", "score", 1, "ID", fmt.Sprint(w, "-", i)) == nil {
					t.totals[member].Add(1)
					t.acknowledged.Add(1)
				}
			}
		})
	}
	return t
}

// AwaitWrites waits until n more writes have been acknowledged.
func (t *Tally) AwaitWrites(n int64) {
	t.cluster.tb.Helper()
	awaitWrites(t.cluster.tb, &t.acknowledged, n)
}

// Check ends the writes. The board must then have just the acknowledged points,
// and come to be the same on every node. Check returns its rows.
func (t *Tally) Check() (rows string) {
	tb := t.cluster.tb
	tb.Helper()
	t.stopped.Store(true)
	t.writers.Wait()
	var top []any
	Eventually(tb, func() (err error) {
		top, err = t.client.Do(tb.Context(), "LB.TOP", "arena", tallyMembers).Slice()
		return err
	})
	if len(top) != tallyMembers {
		tb.Errorf("the board has %d rows", len(top))
	}
	for _, row := range top {
		var rank, member int
		var score int64
		if _, err := fmt.Sscanf(fmt.Sprint(row), "[%d %d %d]", &rank, &member, &score); err != nil || score != t.totals[member].Load() {
			tb.Errorf("the row %v (%v), where %d points were acknowledged", row, err, t.totals[member].Load())
		}
	}
	for _, n := range t.cluster.Nodes {
		n.Await(fmt.Sprint(top), "LB.TOP", "arena", tallyMembers)
	}
	return fmt.Sprint(top)
}
