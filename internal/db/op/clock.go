package op

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// SetClock moves the time forward. It is how a manual clock runs.
type SetClock struct {
	Time int64 // Unix milliseconds
}

// Kind implements Op.
func (*SetClock) Kind() Kind { return KindSetClock }

// Code implements Op.
func (o *SetClock) Code(c *wire.Codec) { wire.Int(c, &o.Time) }

// Apply implements Op.
func (o *SetClock) Apply(space *state.Space) error {
	switch {
	case o.Time < space.Now():
		return fault.Invalid("the clock cannot go back from " + period.UTC.Format(space.Now()))
	case o.Time > period.MaxTime:
		return fault.Invalid("the clock cannot go past " + period.UTC.Format(period.MaxTime))
	}
	space.State().Advance(o.Time)
	return nil
}

// LearnZone gives the boards in a time zone its present rules.
type LearnZone struct {
	Zone *period.Zone
}

// Kind implements Op.
func (*LearnZone) Kind() Kind { return KindLearnZone }

// Code implements Op.
func (o *LearnZone) Code(c *wire.Codec) { period.CodeZone(c, &o.Zone) }

// Apply implements Op.
func (o *LearnZone) Apply(space *state.Space) error {
	space.State().LearnZone(o.Zone)
	return nil
}
