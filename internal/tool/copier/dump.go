package copier

import (
	"context"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
)

// copyBoard copies a board of another Tiebreak whole, as of one instant. The
// pieces of its dump gather in a hash, which LB.RESTORE turns into the board.
func (c *copier) copyBoard(ctx context.Context, k *key) error {
	_, err := c.from.Do("LB.DUMP", "START", k.name)
	switch {
	case remote.IsUnknownCommand(err):
		c.report.skip(k, "the source is too old to hand out a board: upgrade it")
		return nil
	case remote.IsRefusal(err, "ERR "+fault.ErrNoBoard.Error()), remote.IsRefusal(err, "WRONGTYPE"):
		c.report.skip(k, reasonGone)
		return nil
	case err != nil:
		return reading(err)
	}
	staging := newStagingName()
	defer c.to.Do("DEL", staging) //nolint:errcheck // if it is still there, it expires too
	if err := c.stageDump(ctx, staging); err != nil {
		return err
	}
	k.ttl, err = integer(c.from.Do("PTTL", k.name))
	if err != nil {
		return reading(err)
	}
	if !c.usable(k) {
		return nil
	}
	restore := []string{"LB.RESTORE", k.name, staging, "REPLACE"}
	if k.ttl != ttlNever {
		restore = append(restore, "PX", strconv.FormatInt(max(k.ttl, 1), 10))
	}
	_, err = c.to.Do(restore...)
	switch {
	case err == nil:
		c.report.copied(k)
	case remote.IsRefusal(err, ""):
		c.report.fail(k, "the destination refused the board", err.Error())
	default:
		return writing(err)
	}
	return nil
}

// stageDump passes the pieces of the dump that has been started to a hash.
func (c *copier) stageDump(ctx context.Context, staging string) error {
	for i := 0; ctx.Err() == nil; i++ {
		piece, err := c.from.Do("LB.DUMP", "READ")
		if err != nil {
			return reading(err)
		}
		if piece.Nil {
			return nil
		}
		var tx transaction
		tx.add("HSET", staging, strconv.Itoa(i), piece.Text)
		tx.addStagingExpiry(staging)
		if err := c.commit(tx); err != nil {
			return err
		}
	}
	return ctx.Err()
}
