package server

import (
	"container/list"
	"errors"
	"sync"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A blocked client keeps reading its socket, so that it notices a disconnection,
// and pops for itself when it is woken. Only the first in line for a key is
// woken, and on leaving it wakes the next. The invariant: while a key with
// waiters holds a sorted set, the first of them is signalled.

// A wait is what a blocking command waits for.
type wait struct {
	keys    [][]byte
	timeout time.Duration // 0 is for ever
}

// errTimedOut ends a wait with the null reply.
var errTimedOut = errors.New("timed out")

// A waiter is a blocked command.
type waiter struct {
	conn  *conn
	call  call
	keys  [][]byte
	timer *time.Timer

	// Guarded by waiters.mu.
	places      []*list.Element // in the line for each key
	signalled   bool            // a key may have something to pop
	interrupted error           // why it must stop waiting
}

// waiters are the blocked clients of a server. Their lock is taken under the DB's.
type waiters struct {
	mu       sync.Mutex
	lines    [state.Spaces]map[string]*list.List // of *waiter, by key
	byClient map[int64]*waiter
}

func (ws *waiters) init() {
	ws.byClient = map[int64]*waiter{}
	for i := range ws.lines {
		ws.lines[i] = map[string]*list.List{}
	}
}

func (ws *waiters) count() int {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return len(ws.byClient)
}

func (ws *waiters) has(client int64) bool {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return ws.byClient[client] != nil
}

func (ws *waiters) join(w *waiter) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.byClient[w.conn.id] = w
	lines := ws.lines[w.conn.space]
	for _, key := range w.keys {
		line := lines[string(key)]
		if line == nil {
			line = list.New()
			lines[string(key)] = line
		}
		w.places = append(w.places, line.PushBack(w))
	}
}

func (ws *waiters) leave(w *waiter) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	delete(ws.byClient, w.conn.id)
	lines := ws.lines[w.conn.space]
	for i, key := range w.keys {
		line := lines[string(key)]
		line.Remove(w.places[i])
		if line.Len() == 0 {
			delete(lines, string(key))
		} else if w.signalled {
			signalFirst(line)
		}
	}
}

// signal is called when a key comes to hold a sorted set.
func (ws *waiters) signal(space int, key []byte) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if line := ws.lines[space][string(key)]; line != nil {
		signalFirst(line)
	}
}

func signalFirst(line *list.List) {
	if w := line.Front().Value.(*waiter); !w.signalled {
		w.signalled = true
		w.conn.socket.Wake()
	}
}

// calm clears w's signal. The caller has just seen, under the DB's lock, that
// there is nothing to pop.
func (ws *waiters) calm(w *waiter) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w.signalled = false
}

// interrupt ends a client's wait, and reports whether it was waiting.
func (ws *waiters) interrupt(client int64, why error) bool {
	ws.mu.Lock()
	w := ws.byClient[client]
	ws.mu.Unlock()
	return w != nil && ws.stop(w, why)
}

func (ws *waiters) stop(w *waiter, why error) bool {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if w.interrupted != nil {
		return false
	}
	w.interrupted = why
	w.conn.socket.Wake()
	return true
}

func (ws *waiters) news(w *waiter) (signalled bool, interrupted error) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return w.signalled, w.interrupted
}

// block is called, under the DB's lock, when a blocking command has found nothing
// to pop, so no write comes between its looking and its joining the lines. It
// is the last call of its batch.
func (c *conn) block() {
	ws := &c.server.waiters
	switch {
	case c.tx.running:
		c.out.NullArray()
	case c.waiter != nil:
		ws.calm(c.waiter)
	default:
		var copies arena
		last := c.calls[len(c.calls)-1]
		w := &waiter{conn: c, call: call{cmd: last.cmd, args: copies.clone(last.args)}, keys: copies.clone(c.wait.keys)}
		if c.wait.timeout > 0 {
			w.timer = time.AfterFunc(c.wait.timeout, func() { ws.stop(w, errTimedOut) })
		}
		ws.join(w)
		c.waiter = w
	}
}

// resume answers the command on which the client is blocked, if it now can.
func (c *conn) resume() {
	w := c.waiter
	if w == nil {
		return
	}
	mark := c.out.Mark()
	signalled, err := c.server.waiters.news(w)
	if signalled && err == nil {
		err = c.retry(w)
	}
	if errors.Is(err, errTimedOut) {
		c.out.NullArray()
	} else if err != nil {
		c.fail(err)
	}
	if c.out.Mark() > mark {
		c.unblock()
	}
}

// retry runs a blocked command again, as a new operation, if one of its keys
// still holds a sorted set. One that came and went, or gave way to another type,
// is no reason to stop waiting.
func (c *conn) retry(w *waiter) error {
	found := false
	err := c.server.db.Read(c.space, func(space *state.Space) error {
		for _, key := range w.keys {
			if set, _ := state.Read[*zset.Set](space, key); set != nil {
				found = true
				return nil
			}
		}
		c.server.waiters.calm(w)
		return nil
	})
	if found {
		c.add(w.call.cmd, w.call.args, c.space)
		c.runBatch()
	}
	return err
}

// unblock takes the client out of the lines, if it is in any.
func (c *conn) unblock() {
	if w := c.waiter; w != nil {
		if w.timer != nil {
			w.timer.Stop()
		}
		c.server.waiters.leave(w)
		c.waiter = nil
	}
}
