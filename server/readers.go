package server

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/net/socket"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

const (
	// A client that has taken none of its replies for stallTime has stopped reading.
	stallTime = 2 * time.Second
	// watchEvery is how often a server with a memory limit looks for such clients.
	watchEvery = 100 * time.Millisecond

	// A batch writes at most mostPerBatch bytes of replies before it puts off its
	// remaining reads. If readers hold all that they may, it stops at leastPerClient,
	// less what its client has not read.
	mostPerBatch   = 8 << 20
	leastPerClient = 256 << 10
)

// readers counts the memory that clients hold by not having read their replies
// yet. The memory limit leaves it out, so that readers never get a write refused.
// Instead it has a limit of its own, of the same size, which dropStalled keeps.
type readers struct {
	limit int64 // 0 is none

	queued   atomic.Int64 // replies, and input that waits behind a long reply
	reserved atomic.Int64 // what long reads have built, such as a union
	wanted   atomic.Int64 // what other long reads are waiting to reserve

	stallTime atomic.Int64 // the constant, unless a test shortens it
	stop      func()       // nil without a limit
}

// held returns the bytes that readers hold, apart from the pages that they pin.
func (r *readers) held() int64 { return r.queued.Load() + r.reserved.Load() }

// batchRoom returns the command.Context.Room of a client with that many bytes unread.
func (r *readers) batchRoom(unread int) int {
	if r.limit == 0 {
		return mostPerBatch
	}
	return int(min(mostPerBatch, max(r.limit-r.held(), int64(leastPerClient-unread))))
}

// reserve waits until n more bytes are within the limit, or are the only ones
// reserved, and reserves them. It fails if the client is disconnected first.
func (r *readers) reserve(n int64, client *socket.Socket) error {
	r.wanted.Add(n)
	defer r.wanted.Add(-n)
	for !client.Aborted() {
		others := r.reserved.Load()
		if r.limit > 0 && others > 0 && others+n > r.limit {
			time.Sleep(watchEvery / 10)
		} else if r.reserved.CompareAndSwap(others, others+n) {
			return nil
		}
	}
	return errHangUp
}

// crowded reports whether readers pin all that they may. If nothing more is frozen
// then, they can pin at most one more copy of the data, whatever is written.
func (r *readers) crowded() bool { return r.limit > 0 && paged.Pinned() > r.limit }

// awaitRoom waits while readers are crowded. It fails if the client is
// disconnected first.
func (r *readers) awaitRoom(client *socket.Socket) error {
	for r.crowded() {
		if client.Aborted() {
			return errHangUp
		}
		time.Sleep(watchEvery / 10)
	}
	return nil
}

// A stall is how long a client has not read what the server holds for it.
type stall struct {
	conn     *conn
	progress int64         // a number that changes when the client reads
	since    time.Duration // the server's uptime when it last did
}

// watchReaders runs dropStalled until readers.stop is called.
func (s *Server) watchReaders() {
	ctx, cancel := context.WithCancel(context.Background())
	s.readers.stallTime.Store(int64(stallTime))
	var watcher sync.WaitGroup
	s.readers.stop = func() {
		cancel()
		watcher.Wait()
	}
	watcher.Go(func() {
		var stalls []stall
		for pause := watchEvery; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			stalls, pause = s.findStalls(stalls), watchEvery
			if dropped := s.dropStalled(stalls); dropped != nil {
				s.awaitGone(dropped)
				pause = 0
			}
		}
	})
}

// findStalls returns the clients that have something to read, first the one that
// has not read for longest. before is what it returned the last time.
func (s *Server) findStalls(before []stall) []stall {
	known := make(map[*conn]stall, len(before))
	for _, st := range before {
		known[st.conn] = st
	}
	var stalls []stall
	s.mu.Lock()
	for _, c := range s.conns {
		if (c.socket.Unread() > 0 || c.download.open.Load()) && !c.socket.Aborted() {
			stalls = append(stalls, stall{conn: c, since: s.uptime()})
		}
	}
	s.mu.Unlock()
	for i := range stalls {
		st := &stalls[i]
		st.progress = st.conn.socket.Progress() + st.conn.download.pieces.Load()
		if old, ok := known[st.conn]; ok && old.progress == st.progress {
			st.since = old.since
		}
	}
	slices.SortFunc(stalls, func(a, b stall) int {
		return cmp.Or(cmp.Compare(a.since, b.since), cmp.Compare(a.conn.client.id, b.conn.client.id))
	})
	return stalls
}

// dropStalled disconnects the client that has not read for longest, if it has
// stopped reading and the memory is needed. It returns that client, or nil.
func (s *Server) dropStalled(stalls []stall) *conn {
	stopped := func(st stall) bool { return s.uptime()-st.since >= time.Duration(s.readers.stallTime.Load()) }
	if len(stalls) == 0 || !stopped(stalls[0]) {
		return nil
	}
	held, pinned := s.readers.held(), paged.Pinned()
	if held+pinned+s.readers.wanted.Load() <= s.readers.limit {
		// Only unread replies can then be in the way of writes, and a backup has none.
		i := slices.IndexFunc(stalls, func(st stall) bool { return st.conn.socket.Unread() > 0 })
		if i < 0 || !stopped(stalls[i]) || s.memory.Fits(held) || !s.memory.Fits(0) {
			return nil
		}
		stalls = stalls[i:]
	}
	c := stalls[0].conn
	s.options.Logger.Warn("closed a connection that had stopped reading, to free memory", "client", c.client.remote,
		"stalled", (s.uptime() - stalls[0].since).Round(watchEvery), "unread", c.socket.Unread(), "held_by_all_readers", held+pinned)
	c.socket.Abort()
	return c
}

// awaitGone waits until a disconnected client has let go of what it held, so that
// no other is dropped for the same memory. It gives up on one that a command keeps busy.
func (s *Server) awaitGone(c *conn) {
	for start := time.Now(); time.Since(start) < stallTime; time.Sleep(watchEvery / 10) {
		s.mu.Lock()
		_, open := s.conns[c.client.id]
		s.mu.Unlock()
		if !open {
			return
		}
	}
}
