package op

import (
	"cmp"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// AlterBoard is LB.ALTER. Parse fills it in.
type AlterBoard struct {
	Key        []byte
	Definition *boarddef.Definition
	Zone       *period.Zone
	Force      bool
}

// Parse sets o from a key and the arguments that follow it, and looks the
// board's zone up.
func (o *AlterBoard) Parse(key []byte, args [][]byte) (err error) {
	o.Key = key
	o.Definition, o.Force, err = boarddef.ParseChange(args)
	if err != nil {
		return err
	}
	return o.LoadZone()
}

// LoadZone looks up the zone that o.Definition names, and sets o.Zone.
func (o *AlterBoard) LoadZone() (err error) {
	o.Zone, err = loadZoneOf(o.Definition)
	return err
}

// Kind implements Op.
func (*AlterBoard) Kind() Kind { return KindAlterBoard }

// Summary implements Op.
func (o *AlterBoard) Summary() Summary { return summary("LB.ALTER", o.Key) }

// Code implements Op.
func (o *AlterBoard) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	codeDefinition(c, &o.Definition, &o.Zone)
	c.Bool(&o.Force)
}

// target returns the board that o changes, or nil if that has the definition already.
func (o *AlterBoard) target(space *state.Space) (*board.Board, error) {
	b, err := state.Read[*board.Board](space, o.Key)
	if b == nil {
		return nil, cmp.Or(err, fault.ErrNoBoard)
	}
	if b.Definition().Equal(o.Definition) {
		return nil, nil
	}
	if err := b.Definition().CheckChange(o.Definition, space.Now(), o.Force); err != nil {
		return nil, err
	}
	return b, nil
}

// Rows implements Heavy.
func (o *AlterBoard) Rows(space *state.Space) int {
	b, _ := o.target(space) // Apply reports the error
	if b == nil {
		return 0
	}
	return b.AlterRows(o.Definition)
}

// Forecast implements Grower. The old tables stay until all the new ones are made.
func (o *AlterBoard) Forecast(f *Forecast, space *state.Space) {
	v := f.value(space, o.Key)
	if f.changed(space, o.Key) {
		growth := board.MemberMemory(o.Definition)
		if v.definition != nil {
			growth = max(growth-board.MemberMemory(v.definition), 0)
		}
		v = v.plus(v.bytes + v.members()*growth)
	} else if b, _ := o.target(space); b != nil {
		v = v.plus(b.AlterMemory(o.Definition))
	} else {
		return
	}
	v.definition = o.Definition
	f.put(space, o.Key, v)
}

// Apply implements Op.
func (o *AlterBoard) Apply(space *state.Space) error {
	b, err := o.target(space)
	if b == nil {
		return err
	}
	d, zone, now := o.Definition, space.State().ZoneFor(o.Zone), space.Now()
	key := space.Find(o.Key)
	job := &state.Job{Rows: b.AlterRows(d), Expiry: key.Expiry(), NextEnd: b.NextEndAfterAlter(d, zone, now)}
	job.Run = func(old state.Value) (state.Value, error) { return old.(*board.Board).Alter(d, zone, now) }
	return key.Build(job)
}
