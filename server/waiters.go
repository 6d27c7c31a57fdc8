package server

import (
	"container/list"
	"sync"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// A blocked client keeps reading its socket, so that it notices a disconnection,
// and pops for itself when it is woken. Only the first in a key's queue is
// woken, and on leaving it wakes the next. The invariant: while a key with
// waiters holds a sorted set, the first of them is signalled.

// A waiter is a blocked command.
type waiter struct {
	conn  *conn
	call  call
	keys  [][]byte
	timer *time.Timer

	followers *followerWait // of WAIT, which has no call and no keys

	// Guarded by waiters.mu.
	places      []*list.Element // in the queue for each key
	signalled   bool            // a key may have something to pop
	interrupted error           // why it must stop waiting
}

// waiters are the blocked clients of a server. Their lock is taken under the DB's.
type waiters struct {
	mu       sync.Mutex
	queues   [state.Spaces]map[string]*list.List // of *waiter, by key
	byClient map[int64]*waiter
}

func (ws *waiters) init() {
	ws.byClient = map[int64]*waiter{}
	for i := range ws.queues {
		ws.queues[i] = map[string]*list.List{}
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
	ws.byClient[w.conn.client.id] = w
	queues := ws.queues[w.conn.space]
	for _, key := range w.keys {
		queue := queues[string(key)]
		if queue == nil {
			queue = list.New()
			queues[string(key)] = queue
		}
		w.places = append(w.places, queue.PushBack(w))
	}
}

func (ws *waiters) leave(w *waiter) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	delete(ws.byClient, w.conn.client.id)
	queues := ws.queues[w.conn.space]
	for i, key := range w.keys {
		queue := queues[string(key)]
		queue.Remove(w.places[i])
		if queue.Len() == 0 {
			delete(queues, string(key))
		} else if w.signalled {
			signalFirst(queue)
		}
	}
}

// signal is called when a key comes to hold a sorted set.
func (ws *waiters) signal(space int, key []byte) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if queue := ws.queues[space][string(key)]; queue != nil {
		signalFirst(queue)
	}
}

func signalFirst(queue *list.List) {
	if w := queue.Front().Value.(*waiter); !w.signalled {
		w.signalled = true
		w.conn.socket.Wake()
	}
}

// clearSignal is called by a waiter that has just seen, under the DB's lock, that
// there is nothing to pop.
func (ws *waiters) clearSignal(w *waiter) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w.signalled = false
}

// interrupt ends a client's wait, and reports whether it was waiting.
func (ws *waiters) interrupt(client int64, why error) bool {
	ws.mu.Lock()
	w := ws.byClient[client]
	ws.mu.Unlock()
	return w != nil && ws.interruptWaiter(w, why)
}

func (ws *waiters) interruptWaiter(w *waiter, why error) bool {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if w.interrupted != nil {
		return false
	}
	w.interrupted = why
	w.conn.socket.Wake()
	return true
}

func (ws *waiters) status(w *waiter) (signalled bool, interrupted error) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return w.signalled, w.interrupted
}
