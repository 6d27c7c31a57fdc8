package history

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/disk/snapfile"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// ErrNoSnapshot is Load's error for a directory that has nothing to start from.
var ErrNoSnapshot = header.Damaged("no snapshot is good, and the log does not go back to the beginning")

// List passes visit each good record, in order. The batches are valid only during the call.
func (h *History) List(visit func(Point, []*core.Batch) error) error {
	var at Point
	snapshots := h.snapshots
	for _, r := range h.runs {
		err := h.readRun(r, 0, func(number uint64, body []byte) error {
			// A record need not carry the time, as under a manual clock.
			for ; len(snapshots) > 0 && snapshots[0].Record < number; snapshots = snapshots[1:] {
				at.Time = max(at.Time, snapshots[0].Time)
			}
			batches, err := h.decode(r, number, body)
			if err != nil {
				return err
			}
			at = Point{number, timeAfter(at.Time, batches)}
			return visit(at, batches)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *History) decode(r run, number uint64, body []byte) ([]*core.Batch, error) {
	batches, err := h.layout.Decode(body)
	if err != nil {
		return nil, fmt.Errorf("cannot read record %d of %s: %w", number, r.segment.Path, err)
	}
	return batches, nil
}

// timeAfter returns what the data's time would be after some batches.
func timeAfter(now int64, batches []*core.Batch) int64 {
	for _, b := range batches {
		now = max(now, b.Time)
		for _, step := range b.Steps {
			if set, ok := step.Op.(*op.SetClock); ok && set.Time <= period.MaxTime {
				now = max(now, set.Time)
			}
		}
	}
	return now
}

// Load brings db, which is new and not started, to the last record that a limit
// allows, and applies none after it. It refuses a limit that the directory does
// not reach. With End it goes as far as the log is good.
func (h *History) Load(db *core.DB, limit Limit) (Point, error) {
	start, err := h.restore(db, limit)
	if err != nil {
		return Point{}, err
	}
	at, next, err := h.replay(db, start, limit)
	switch {
	case err != nil:
		return Point{}, err
	case next != nil && at.Time == 0 && limit.Time != 0: // before the first record that has a time
		return Point{}, tooEarly(limit, *next)
	case next != nil, limit == End, at.Record == limit.Record, at.Time == limit.Time:
		return at, nil
	case !h.IsEnd(at):
		return Point{}, h.brokenOff(limit, at)
	case !limit.isTime():
		return Point{}, fault.Invalid(fmt.Sprintf("there is no %v: the last is %v", limit, at))
	}
	return at, nil
}

// restore loads the newest good snapshot that a limit allows.
func (h *History) restore(db *core.DB, limit Limit) (Point, error) {
	for i, s := range slices.Backward(h.snapshots) {
		if !limit.allows(s.Point) {
			continue
		}
		if s.Path == "" {
			return s.Point, nil
		}
		err := h.readSnapshot(s.File, func(r *snapfile.Reader) error { return db.Restore(r) })
		if err == nil {
			return s.Point, nil
		}
		if err := h.noteDamage(s.Path, err); err != nil {
			return Point{}, err
		}
		h.snapshots = slices.Delete(h.snapshots, i, i+1)
	}
	earliest, found := h.Earliest()
	if !found {
		return Point{}, ErrNoSnapshot
	}
	return Point{}, tooEarly(limit, earliest)
}

// replay applies the records that follow at, up to a limit or a gap. If a time
// stopped it, next is the record that came too late.
func (h *History) replay(db *core.DB, start Point, limit Limit) (at Point, next *Point, err error) {
	at = start
	for _, r := range h.runs {
		if r.last <= at.Record {
			continue
		}
		if r.first > at.Record+1 || r.afterLoss && at != start {
			break
		}
		err = h.readRun(r, at.Record, func(number uint64, body []byte) error {
			if number > limit.Record {
				return errEnough
			}
			batches, err := h.decode(r, number, body)
			if err != nil {
				return err
			}
			after := Point{number, timeAfter(at.Time, batches)}
			if !limit.allows(after) {
				next = &after
				return errEnough
			}
			db.Apply(batches...)
			if h.layout.Applied != nil {
				h.layout.Applied(db, body)
			}
			at = after
			return nil
		})
		if errors.Is(err, errEnough) {
			return at, next, nil
		}
		if err != nil {
			break
		}
	}
	return at, nil, err
}

// Earliest returns the first point that Load can reach, if there is one.
func (h *History) Earliest() (_ Point, found bool) {
	if len(h.snapshots) == 0 {
		return Point{}, false
	}
	return h.snapshots[0].Point, true
}

// IsEnd reports whether p is known to be the last record that the directory ever had.
func (h *History) IsEnd(p Point) bool {
	last := h.layout.Last
	if last == Unknown && h.layout.Synced > 0 && h.nextSeq > h.layout.Synced {
		last = 0 // the scan found the last synced record, so the runs tell
	}
	for _, r := range h.runs {
		last = max(last, r.last)
	}
	for _, s := range h.snapshots {
		last = max(last, s.Record)
	}
	return p.Record >= last
}

func tooEarly(limit Limit, earliest Point) error {
	return fault.Invalid(fmt.Sprintf("the directory does not reach back to %v: the earliest point is %v", limit, earliest))
}

func (h *History) brokenOff(limit Limit, at Point) error {
	message := fmt.Sprintf("the directory does not reach %v: its log breaks off after %v", limit, at)
	if i := slices.IndexFunc(h.snapshots, func(s snapshot) bool { return s.Record > at.Record }); i >= 0 {
		message += fmt.Sprintf(", and the earliest point after that is %v", h.snapshots[i].Point)
	}
	return fault.Invalid(message)
}
