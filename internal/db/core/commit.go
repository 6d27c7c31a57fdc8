package core

import (
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// This file keeps a build from holding up the log. Records are applied in order, so
// one that had to wait for a build would make all those behind it wait too.
//
// A batch therefore waits for the builds that it would meet before it is logged.
// It shares DB.gate from that check until it has been applied. A batch
// that may start a build holds the gate alone, so none can start in between.

// Do runs a batch. If it returns an error, no step from b.Ran on has been observed.
func (db *DB) Do(b *Batch) error {
	for {
		err := db.doPart(b)
		b.release()
		end := b.end()
		b.later = 0
		switch {
		case err != nil:
			return err
		case end == len(b.Steps):
			b.Ran = 0
			return nil
		}
		b.Ran = end
		yieldLock()
	}
}

// yieldLock lets those who wait for the lock have it before the caller takes it again.
func yieldLock() { time.Sleep(100 * time.Microsecond) }

// doPart runs the steps from b.Ran on, or as many of them as should share the lock.
func (db *DB) doPart(b *Batch) error {
	w := waiter{db: db}
	for {
		heavy := db.cutPart(b)
		if b.writes() == 0 {
			w.leave()
			return db.readBatch(b)
		}
		if heavy {
			w.waitForOvertaken()
		}
		obstacle, err := db.commit(b, heavy)
		if obstacle == nil {
			w.leave()
			if err == nil && b.build != nil {
				db.observeBuild(b)
			}
			return err
		}
		w.await(obstacle)
	}
}

// cutPart sets where the next part of b ends: before a heavy step, after one, or
// after lighter ones that add up to as much. It reports whether the part is one
// heavy step.
func (db *DB) cutPart(b *Batch) (heavy bool) {
	b.later = 0
	steps := b.Steps[b.Ran:]
	if len(steps) > 1 && !b.Pipeline || !mayBeHeavy(steps) {
		return false
	}
	db.mu.RLock()
	defer db.mu.RUnlock()
	total := 0
	for i := range steps {
		rows := db.rows(&steps[i])
		total += rows
		switch {
		case rows >= db.builds.Rows && i > 0:
			b.later = len(steps) - i
			return false
		case total >= db.builds.Rows:
			b.later = len(steps) - i - 1
			return i == 0
		}
	}
	return false
}

func mayBeHeavy(steps []Step) bool {
	for i := range steps {
		if _, ok := steps[i].Op.(op.Heavy); ok {
			return true
		}
	}
	return false
}

// rows measures a step. One whose keys are being built is taken to be heavy.
func (db *DB) rows(step *Step) int {
	o, ok := step.Op.(op.Heavy)
	if !ok {
		return 0
	}
	space := db.state.Space(step.Space)
	if db.state.Building() && op.BuildFor(step.Op, space) != nil {
		return db.builds.Rows
	}
	return o.Rows(space)
}

// observeBuild finishes the build that b's one step has started, and observes the step.
func (db *DB) observeBuild(b *Batch) {
	err := db.finish(b.build)
	b.build = nil
	if b.Observer != nil {
		b.Observer.Observe(b.Ran, nil, err)
	}
}

// commit logs and applies a part of b, unless it returns a build to wait for first.
func (db *DB) commit(b *Batch, heavy bool) (obstacle *state.Build, err error) {
	if err := db.usable(); err != nil {
		return nil, err
	}
	if err := db.stamp(b); err != nil {
		return nil, err
	}
	db.refuseAboveLevel(b)
	if b.Level == wire.Level1 {
		db.keepStoredZones(b)
	}
	if db.log == nil { // Nothing can queue behind b, so Apply may do the waiting.
		if obstacle, err := db.admit(b); obstacle != nil || err != nil {
			return obstacle, err
		}
		db.Apply(b)
		return nil, nil
	}
	if b.Time >= db.nextEnd.Load() {
		if obstacle, err := db.endPeriods(b.Time); obstacle != nil || err != nil {
			return obstacle, err
		}
	}
	if err := db.gate.enter(db.ctx, heavy); err != nil {
		return nil, err
	}
	defer db.gate.leave(heavy)
	return db.commitIfClear(b)
}

// endPeriods gives the end of a period, which may start builds, a record of its own.
func (db *DB) endPeriods(now int64) (obstacle *state.Build, err error) {
	if err := db.gate.enter(db.ctx, true); err != nil {
		return nil, err
	}
	defer db.gate.leave(true)
	if now < db.nextEnd.Load() { // another caller was first
		return nil, nil
	}
	return db.commitIfClear(&Batch{Time: now, Level: db.Level()})
}

func (db *DB) commitIfClear(b *Batch) (obstacle *state.Build, err error) {
	if db.building.Load() {
		db.mu.RLock()
		obstacle = b.obstacle(db.state, b.Time)
		db.mu.RUnlock()
		if obstacle != nil {
			return obstacle, nil
		}
	}
	if obstacle, err := db.admit(b); obstacle != nil || err != nil {
		return obstacle, err
	}
	return nil, db.log.Commit(db.ctx, b)
}

// commitTime logs and applies a batch that only moves the time.
func (db *DB) commitTime() error {
	for {
		obstacle, err := db.commit(new(Batch), false)
		if obstacle == nil {
			return err
		}
		db.await(obstacle)
	}
}

// tick moves the state's time up to the clock's, and reports whether it could.
func (db *DB) tick() bool { return db.writable() && db.commitTime() == nil }

// usable returns why the DB takes no read or write from this handle, or nil.
func (db *DB) usable() error {
	if db.closed.Load() {
		return fault.ErrClosed
	}
	return db.ctx.Err()
}

func (db *DB) writable() bool {
	return (db.log == nil || db.log.Writable() == nil) && db.ClockStatus().Refusal == nil
}
