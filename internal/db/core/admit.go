package core

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// Ordinary writes to boards are judged only by the memory in use, up to this many rows or
// bytes in a batch. So a usual pipeline needs no forecast, and updates get no early refusal.
const freeRows, freeBytes = 1024, 8 << 20

// admit judges the present part of b against its memory limit, by what its steps
// would copy or build. It reserves that much until the part has run. If there is no
// room, those steps of a pipeline are refused, and a transaction is as a whole.
//
// A value that is being built has no size yet, so admit may return a build to wait for.
func (db *DB) admit(b *Batch) (obstacle *state.Build, err error) {
	steps := b.Steps[b.Ran:b.end()]
	if b.Memory == nil {
		return nil, nil
	}
	db.limitScripts(b, steps)
	if !slices.ContainsFunc(steps, Step.grows) && rowsWritten(steps) <= freeRows {
		return nil, nil
	}
	f, obstacle := db.forecast(b, steps)
	written := max(f.Written-freeBytes, 0)
	bytes := f.Peak + written
	switch {
	case obstacle != nil || bytes == 0:
		return obstacle, nil
	case b.Memory.Reserve(bytes):
		b.reserved = bytes
		return nil, nil
	case !b.Pipeline:
		return nil, fault.ErrFull
	}
	for i := range steps {
		if steps[i].grows() || written > 0 && op.RowsWritten(steps[i].Op) > 0 {
			steps[i].Refused = fault.ErrFull
		}
	}
	return nil, nil
}

// limitScripts gives the scripts among the steps the room that there is, to share.
func (db *DB) limitScripts(b *Batch, steps []Step) {
	ceiling := int64(-1)
	for i := range steps {
		script, ok := steps[i].Op.(op.Limitable)
		if !ok {
			continue
		}
		if ceiling < 0 {
			db.mu.RLock()
			ceiling = db.state.ScriptBytes()
			db.mu.RUnlock()
			ceiling += b.Memory.Room()
		}
		script.Limit(ceiling)
	}
}

func (s Step) grows() bool {
	_, ok := s.Op.(op.Grower)
	return ok && s.Refused == nil
}

func rowsWritten(steps []Step) (rows int) {
	for i := range steps {
		rows += op.RowsWritten(steps[i].Op)
	}
	return rows
}

func (db *DB) forecast(b *Batch, steps []Step) (f op.Forecast, obstacle *state.Build) {
	db.mu.RLock()
	defer db.mu.RUnlock()
	if build := b.obstacle(db.state, b.Time); build != nil {
		return f, build
	}
	for i := range steps {
		if steps[i].writes() {
			f.Add(steps[i].Op, db.state.Space(steps[i].Space))
		}
	}
	return f, nil
}

// release gives back what admit has reserved.
func (b *Batch) release() {
	if b.reserved > 0 {
		b.Memory.Release(b.reserved)
		b.reserved = 0
	}
}
