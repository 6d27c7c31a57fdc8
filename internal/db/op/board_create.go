package op

import (
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// CreateBoard is LB.CREATE. Parse fills it in.
type CreateBoard struct {
	Key        []byte
	Definition *boarddef.Definition
	Zone       *period.Zone
	Adopt      bool
}

// Parse sets o from a key and the arguments that follow it, and looks the
// board's zone up.
func (o *CreateBoard) Parse(key []byte, args [][]byte) (err error) {
	o.Key = key
	o.Definition, o.Adopt, err = boarddef.Parse(args)
	if err != nil {
		return err
	}
	return o.LoadZone()
}

// LoadZone looks up the zone that o.Definition names, and sets o.Zone.
func (o *CreateBoard) LoadZone() (err error) {
	o.Zone, err = loadZoneOf(o.Definition)
	return err
}

// loadZoneOf looks up the zone that d names, and gives d that zone's own name.
func loadZoneOf(d *boarddef.Definition) (*period.Zone, error) {
	zone, err := period.LoadZone(d.Zone)
	if err == nil {
		d.Zone = zone.Name()
	}
	return zone, err
}

// Kind implements Op.
func (*CreateBoard) Kind() Kind { return KindCreateBoard }

// Code implements Op.
func (o *CreateBoard) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	codeDefinition(c, &o.Definition, &o.Zone)
	c.Bool(&o.Adopt)
}

// codeDefinition codes a definition and the rules of its zone.
func codeDefinition(c *wire.Codec, d **boarddef.Definition, zone **period.Zone) {
	boarddef.Code(c, d)
	period.CodeZone(c, zone)
	c.Check(*d != nil && *zone != nil && (*d).Zone == (*zone).Name(), "a board has the rules of another zone")
}

// Apply implements Op.
func (o *CreateBoard) Apply(space *state.Space) error {
	key := space.Find(o.Key)
	if existing, ok := key.Value().(*board.Board); ok {
		if d := existing.Definition(); !d.Equal(o.Definition) {
			return fault.New(fault.ErrConflict,
				"board "+fault.Quote(o.Key)+" exists with a different definition: "+strings.Join(d.Arguments(), " "))
		}
		return nil
	}
	set, err := state.As[*zset.Set](key.Value())
	switch {
	case err != nil:
		return err
	case set != nil && !o.Adopt:
		return fault.New(fault.ErrWrongType, "key "+fault.Quote(o.Key)+" holds a sorted set: add ADOPT to turn it into the board")
	}
	b := board.New(o.Definition, space.State().ZoneFor(o.Zone), space.Now())
	key = space.Find(o.Key) // new rules may have ended periods, and freed keys
	if set == nil {
		key.Wrote(b, true)
		return nil
	}
	return storeSet(&key, b, &state.Job{Rows: set.Len(), Expiry: key.Expiry()}, func() *zset.Set { return set })
}
