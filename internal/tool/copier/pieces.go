package copier

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// maxSmall keeps a transaction of small keys well within the server's limits.
	maxSmall = 1 << 20
	// stagingLife is how long half of a large key outlasts a copy that was killed.
	stagingLife = 10 * time.Minute
)

// readPieces reads the next piece of each key, and then its time to live,
// which also shows whether the key is still there.
func (c *copier) readPieces(ctx context.Context, keys ...*key) error {
	pipe := c.from.Pipeline()
	pieces, ttls := make([]redis.Cmder, len(keys)), make([]*redis.Cmd, len(keys))
	for i, k := range keys {
		switch k.kind {
		case "zset":
			pieces[i] = pipe.ZScan(ctx, k.name, k.cursor, "", elementsAtOnce)
		case "hash":
			pieces[i] = pipe.HScan(ctx, k.name, k.cursor, "", elementsAtOnce)
		case "set":
			pieces[i] = pipe.SScan(ctx, k.name, k.cursor, "", elementsAtOnce)
		default:
			pieces[i] = pipe.Get(ctx, k.name)
		}
		ttls[i] = pipe.Do(ctx, "PTTL", k.name) // a time.Duration ends at 292 years
	}
	_, _ = pipe.Exec(ctx) // each command has its own error
	for i, k := range keys {
		err := pieces[i].Err()
		if errors.Is(err, redis.Nil) || redis.HasErrorPrefix(err, "WRONGTYPE") {
			k.elements, k.cursor, k.ttl = nil, 0, ttlGone
			continue
		} else if err != nil {
			return reading(err)
		}
		k.ttl, err = ttls[i].Int64()
		if err != nil {
			return reading(err)
		}
		switch piece := pieces[i].(type) {
		case *redis.ScanCmd:
			k.elements, k.cursor = piece.Val()
		case *redis.StringCmd:
			k.elements = []string{piece.Val()}
		}
	}
	return nil
}

func (k *key) size() int {
	size := len(k.name)
	for _, element := range k.elements {
		size += len(element)
	}
	return size
}

// usable reports whether a key's last piece can be written, and if not, why.
func (c *copier) usable(k *key) bool {
	switch {
	case k.ttl == ttlGone:
		c.report.skip(k, reasonGone)
	case len(k.name) > maxElement || slices.ContainsFunc(k.elements, func(s string) bool { return len(s) > maxElement }):
		c.report.fail(k, "a value is longer than 64 MiB", "")
	default:
		return true
	}
	return false
}

// storeSmall replaces keys that came in one piece, in one transaction.
func (c *copier) storeSmall(ctx context.Context, keys []*key) error {
	tx := c.to.TxPipeline()
	for _, k := range keys {
		tx.Del(ctx, k.name)
		k.queuePiece(ctx, tx, k.name)
		k.queueExpiry(ctx, tx)
	}
	return c.commit(ctx, tx, keys...)
}

// storeLarge builds a key under another name, so that readers never see a
// part of it and a failure leaves the old value alone.
func (c *copier) storeLarge(ctx context.Context, k *key) error {
	staging := "tiebreak-copy:" + rand.Text()
	for c.usable(k) {
		tx := c.to.TxPipeline()
		k.queuePiece(ctx, tx, staging)
		if k.cursor == 0 {
			tx.Persist(ctx, staging)
			tx.Rename(ctx, staging, k.name)
			k.queueExpiry(ctx, tx)
			return c.commit(ctx, tx, k)
		}
		tx.PExpire(ctx, staging, stagingLife)
		if err := c.commit(ctx, tx); err != nil {
			return err
		}
		if err := c.readPieces(ctx, k); err != nil {
			return err
		}
	}
	return writing(c.to.Del(ctx, staging).Err())
}

// commit runs the commands that complete the given keys.
func (c *copier) commit(ctx context.Context, pipe redis.Pipeliner, keys ...*key) error {
	if _, err := pipe.Exec(ctx); err != nil {
		return writing(err)
	}
	for _, k := range keys {
		c.report.copied(k)
	}
	return nil
}

// queuePiece adds a key's last piece to the key called name. Scores travel as
// the source printed them.
func (k *key) queuePiece(ctx context.Context, pipe redis.Pipeliner, name string) {
	if len(k.elements) == 0 {
		return // a scan may find nothing in a step
	}
	switch k.kind {
	case "zset":
		command := []any{"ZADD", name}
		for pair := range slices.Chunk(k.elements, 2) {
			command = append(command, pair[1], pair[0])
		}
		pipe.Do(ctx, command...)
	case "hash":
		pipe.HSet(ctx, name, k.elements)
	case "set":
		pipe.SAdd(ctx, name, k.elements)
	default:
		pipe.Set(ctx, name, k.elements[0], 0)
	}
}

// queueExpiry passes on the time that is left, as the two clocks may differ.
func (k *key) queueExpiry(ctx context.Context, pipe redis.Pipeliner) {
	if k.ttl != ttlNever {
		pipe.Do(ctx, "PEXPIRE", k.name, k.ttl)
	}
}
