package server

import (
	"cmp"
	"errors"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// errTimedOut ends a wait with the null reply.
var errTimedOut = errors.New("timed out")

// block is called, under the DB's lock, when a blocking command has found nothing
// to pop. So no write can come before the client is in the queues of its keys. The
// command is the last call of its batch.
func (c *conn) block() {
	switch {
	case c.tx.running:
		c.Out.NullArray()
	case c.waiter != nil:
		c.server.waiters.clearSignal(c.waiter)
	default:
		var copies arena
		last := c.calls[len(c.calls)-1]
		c.startWaiting(&waiter{conn: c, call: call{cmd: last.cmd, args: copies.clone(last.args)}, keys: copies.clone(c.Wait.Keys)}, c.Wait.Timeout)
	}
}

// startWaiting blocks the client. A timeout of 0 is for ever.
func (c *conn) startWaiting(w *waiter, timeout time.Duration) {
	ws := &c.server.waiters
	if timeout > 0 {
		w.timer = time.AfterFunc(timeout, func() { ws.interruptWaiter(w, errTimedOut) })
	}
	ws.join(w)
	c.waiter = w
}

// resume answers the command on which the client is blocked, if it now can.
func (c *conn) resume() {
	w := c.waiter
	if w == nil || c.ending != nil {
		return
	}
	mark := c.Out.Mark()
	signalled, interrupted := c.server.waiters.status(w)
	if w.followers != nil {
		c.resumeWait(w.followers, interrupted)
	} else {
		c.resumePop(w, signalled, interrupted)
	}
	if c.Out.Mark() > mark {
		c.unblock()
	}
}

func (c *conn) resumePop(w *waiter, signalled bool, interrupted error) {
	err := cmp.Or(interrupted, w.call.cmd.Permit(c.rules, w.call.args)) // The rules may have changed.
	if signalled && err == nil {
		err = c.retry(w)
	}
	if errors.Is(err, errTimedOut) {
		c.Out.NullArray()
	} else if err != nil {
		c.fail(err)
	}
}

// retry runs a blocked command again, as a new operation, if one of its keys
// still holds something to pop. If the member has gone again, or the key now has another
// type, the client goes on waiting.
func (c *conn) retry(w *waiter) error {
	found := false
	err := c.server.db.ReadKeys(c.space, func(space *state.Space) error {
		for _, key := range w.keys {
			if state.Poppable(new(space.Find(key)).Value()) {
				found = true
				return nil
			}
		}
		c.server.waiters.clearSignal(w)
		return nil
	}, w.keys...)
	if found {
		c.add(w.call.cmd, w.call.args, c.space)
		c.runBatch()
	}
	return err
}

// unblock takes the client out of the queues, if it is in any.
func (c *conn) unblock() {
	if w := c.waiter; w != nil {
		if w.timer != nil {
			w.timer.Stop()
		}
		c.server.waiters.leave(w)
		c.waiter = nil
	}
}
