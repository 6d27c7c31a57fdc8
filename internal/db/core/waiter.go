package core

import "github.com/tiebreakdb/tiebreak/internal/db/state"

// A waiter is a caller that builds keep from running. One that names no key needs
// a moment with no build at all, which never comes while others start builds that
// overlap. So once a waiter has met a second build, new heavy steps give way to it.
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

// giveWay precedes a heavy step. It waits until those who were overtaken have run,
// unless w is one of them.
func (w *waiter) giveWay() {
	for !w.isOvertaken() && w.db.overtaken.Load() > 0 {
		w.db.finishBuilds()
		yieldLock()
	}
}
