package api

import (
	"bytes"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/http/access"
	"github.com/tiebreakdb/tiebreak/internal/http/standings"
)

const (
	maxFeeds = 256

	// A feed reads its view this often. Writers do nothing for it, so their cost does
	// not depend on how many views are live.
	readEvery = 150 * time.Millisecond
	// After a change a feed rests for longer. Most of the cost of a busy view is in
	// sending it to each viewer: see BenchmarkViewers.
	restAfterChange = 650 * time.Millisecond
	// A feed that does not change wakes its viewers this often, so that their
	// connections do not look idle to a proxy.
	wakeEvery = 15 * time.Second
)

// feeds are the views that are live.
type feeds struct {
	db         *core.DB
	maxViewers int

	mu      sync.Mutex
	byView  map[standings.Address]*feed
	viewers int
}

// A feed reads one view for all its viewers. Each of them takes the latest event
// when it is ready for one, so nothing queues up for a slow viewer.
type feed struct {
	db      *core.DB
	at      standings.Address
	viewers int // under feeds.mu
	stop    chan struct{}

	reading sync.Mutex   // keeps the events in the order of their reads
	reads   atomic.Int64 // how many have begun
	err     error        // of the last one, under reading

	event atomic.Pointer[event]
	wake  atomic.Pointer[chan struct{}] // closed, and replaced, to wake the viewers
}

// An event is a state of a view, ready to be sent.
type event struct {
	text []byte
	seen time.Time // when a read first found that state
}

// join returns the feed of a view. The caller must leave it.
func (fs *feeds) join(at standings.Address) (*feed, error) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	f := fs.byView[at]
	switch {
	case fs.viewers >= fs.maxViewers:
		return nil, errBusy(fs.maxViewers, "viewers")
	case f == nil && len(fs.byView) >= maxFeeds:
		return nil, errBusy(maxFeeds, "different views")
	case f == nil:
		f = &feed{db: fs.db, at: at, stop: make(chan struct{})}
		f.wake.Store(new(make(chan struct{})))
		fs.byView[at] = f
		go f.run()
	}
	f.viewers++
	fs.viewers++
	return f, nil
}

func errBusy(limit int, what string) error {
	return access.Error(http.StatusServiceUnavailable, fmt.Sprintf("%d %s are live, which is the limit: try again later, or poll /api/board", limit, what))
}

func (fs *feeds) leave(f *feed) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	f.viewers--
	fs.viewers--
	if f.viewers == 0 {
		delete(fs.byView, f.at)
		close(f.stop)
	}
}

func (f *feed) run() {
	var announced *event
	woken := time.Now()
	for timer := time.NewTimer(readEvery); ; {
		select {
		case <-f.stop:
			return
		case <-timer.C:
		}
		_ = f.read() // The event has the error.
		latest := f.event.Load()
		timer.Reset(max(readEvery, restAfterChange-time.Since(latest.seen)))
		if latest != announced || time.Since(woken) > wakeEvery {
			announced, woken = latest, time.Now()
			close(*f.wake.Swap(new(make(chan struct{}))))
		}
	}
}

// read brings the event up to date. It stores a new pointer only after a change.
// Callers that wait together share one read, as when all viewers connect again.
func (f *feed) read() error {
	before := f.reads.Load()
	f.reading.Lock()
	defer f.reading.Unlock()
	if !f.reads.CompareAndSwap(before, before+1) {
		return f.err
	}
	text, err := appendView([]byte("data: "), f.db, f.at)
	text = append(text, "\n\n"...)
	if err != nil {
		text = errorEvent(err)
	}
	if last := f.event.Load(); last == nil || !bytes.Equal(last.text, text) {
		f.event.Store(&event{text, time.Now()})
	}
	f.err = err
	return err
}

func errorEvent(err error) []byte {
	return append(appendError([]byte("event: error\ndata: "), err.Error()), "\n\n"...)
}
