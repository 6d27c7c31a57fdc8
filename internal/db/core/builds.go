package core

import (
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// heavyRows is the size from which work is done off the lock. Less than that holds
// the lock for a few milliseconds.
const heavyRows = 1 << 13

// A KeyedObserver can tell which keys its reads look at. The reads of any other
// Observer wait for all builds.
type KeyedObserver interface {
	// ReadKeys returns the keys of a step that has no Op, or all if it may look at
	// any. It is called only while something is being built, and under the lock.
	ReadKeys(step int) (keys [][]byte, all bool)
}

// obstacle returns a build that must finish before b runs at the time now, or nil.
// The caller holds the lock.
func (b *Batch) obstacle(s *state.State, now int64) *state.Build {
	if !s.Building() {
		return nil
	}
	if build := s.BuildBefore(now); build != nil {
		return build
	}
	for _, w := range b.Watches {
		if build := s.BuildWatched(w); build != nil {
			return build
		}
	}
	for i := b.Ran; i < b.end(); i++ {
		if build := b.stepObstacle(s, i); build != nil {
			return build
		}
	}
	return nil
}

func (b *Batch) stepObstacle(s *state.State, i int) *state.Build {
	step := &b.Steps[i]
	space := s.Space(step.Space)
	if step.Op != nil {
		return op.BuildFor(step.Op, space)
	}
	if observer, ok := b.Observer.(KeyedObserver); ok {
		if keys, all := observer.ReadKeys(i); !all {
			return space.BuildAt(keys...)
		}
	}
	return s.OldestBuild()
}

// finish runs a build, or waits for whoever does, and then puts its result in
// place. It returns the build's error. The caller holds no lock.
func (db *DB) finish(build *state.Build) error {
	build.Run()
	db.mu.Lock()
	defer db.mu.Unlock()
	err := build.Finish()
	db.publish()
	return err
}

// await is finish for a caller that did not start the build, and so ignores its error.
func (db *DB) await(build *state.Build) { _ = db.finish(build) }

// finishObstacles finishes the builds that b must not meet. The caller holds the lock for
// writing, and finishObstacles lets go of it while it waits, so that reads go on.
func (db *DB) finishObstacles(b *Batch) {
	for {
		build := b.obstacle(db.state, b.Time)
		if build == nil {
			return
		}
		db.publish()
		db.mu.Unlock()
		db.await(build)
		db.mu.Lock()
	}
}

// finishBuilds finishes builds, oldest first, until there is none.
func (db *DB) finishBuilds() {
	for {
		db.mu.RLock()
		build := db.state.OldestBuild()
		db.mu.RUnlock()
		if build == nil {
			return
		}
		db.await(build)
		db.tidied.Add(1)
	}
}

// runBuilds runs the builds that nobody waits for, one at a time, until the DB is closed.
func (db *DB) runBuilds() {
	for {
		select {
		case <-db.stop:
			return
		case <-db.buildStarted:
			end := func() {}
			if begin := db.whileBuilding.Load(); begin != nil {
				end = (*begin)()
			}
			db.finishBuilds()
			end()
		}
	}
}

// WhileBuilding has begin called, without the lock, when the DB starts to build
// something. The function that it returns is called once nothing is being built.
func (db *DB) WhileBuilding(begin func() (end func())) { db.whileBuilding.Store(&begin) }
