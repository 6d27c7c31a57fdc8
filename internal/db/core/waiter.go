package core

import "github.com/tiebreakdb/tiebreak/internal/db/state"

// A waiter is a caller that builds keep from running. A caller that names no key needs
// a moment with no build at all, and overlapping builds could put that off for ever. So a
// waiter that meets a second build is "overtaken", and new heavy steps wait until it has run.
type waiter struct {
	db     *DB
	builds int // that it has waited for
}

func (w *waiter) isOvertaken() bool { return w.builds > 1 }

// await waits for a build. The caller holds no lock, and must call leave in the end.
func (w *waiter) await(build *state.Build) {
	w.builds++
	if w.builds == 2 {
		w.db.overtaken.Add(1)
	}
	w.db.await(build)
}

// leave says that the caller waits no more.
func (w *waiter) leave() {
	if w.isOvertaken() {
		w.db.overtaken.Add(-1)
	}
}

// waitForOvertaken precedes a heavy step. It waits until those who were overtaken have run,
// unless w is one of them.
func (w *waiter) waitForOvertaken() {
	for !w.isOvertaken() && w.db.overtaken.Load() > 0 {
		w.db.finishBuilds()
		yieldLock()
	}
}
