package op

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// SetTemplate is LB.TEMPLATE SET. It has the arguments of LB.CREATE, with the prefix as Key.
type SetTemplate CreateBoard

// Kind implements Op.
func (*SetTemplate) Kind() Kind { return KindSetTemplate }

// Code implements Op.
func (o *SetTemplate) Code(c *wire.Codec) { (*CreateBoard)(o).Code(c) }

// Summary implements Op.
func (*SetTemplate) Summary() Summary { return summary("LB.TEMPLATE SET") }

// Apply implements Op. It adopts in place and not by Jobs, since it is all or none.
func (o *SetTemplate) Apply(space *state.Space) error {
	templates, adopted, err := o.plan(space, space.Templates())
	if err != nil {
		return err
	}
	zone := cmp.Or(space.State().Zone(o.Zone.Name()), o.Zone)
	boards := make([]*board.Board, len(adopted))
	for i, key := range adopted {
		boards[i] = board.New(o.Definition, zone, space.Now())
		if err := boards[i].Adopt(key.Value().(*zset.Set)); err != nil {
			return fmt.Errorf("%w in the sorted set %s", err, fault.Quote(key.Name()))
		}
	}
	space.State().ZoneFor(zone)
	space.SetTemplates(templates)
	for i, key := range adopted {
		key.Put(boards[i])
	}
	return nil
}

// plan returns the templates that take the place of old, and the keys of the sorted sets to
// adopt, in order.
func (o *SetTemplate) plan(space *state.Space, old state.Templates) (templates state.Templates, adopted []state.Key, err error) {
	t := &state.Template{Prefix: string(o.Key), Definition: o.Definition}
	templates, err = old.With(t)
	if err != nil || !o.Adopt {
		return templates, nil, err
	}
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		cursor = space.Scan(cursor, math.MaxInt32, func(key state.Key) {
			if _, isSet := key.Value().(*zset.Set); isSet && templates.For(key.Name()) == t {
				adopted = append(adopted, key)
			}
		})
	}
	slices.SortFunc(adopted, func(a, b state.Key) int { return bytes.Compare(a.Name(), b.Name()) })
	return templates, adopted, nil
}

// Rows implements Heavy. How much there is to adopt is not known without a look at every key.
func (o *SetTemplate) Rows(*state.Space) int {
	if o.Adopt {
		return math.MaxInt32
	}
	return 0
}

// Forecast implements Grower. Every board is made before any set is freed.
func (o *SetTemplate) Forecast(f *Forecast, space *state.Space) {
	templates, stored, err := o.plan(space, f.templatesOf(space))
	if err != nil { // Apply reports it
		return
	}
	f.setTemplates(space, templates)
	if !o.Adopt {
		return
	}
	var freed int64
	adopt := func(name []byte) {
		if t := templates.For(name); t != nil && t.Prefix == string(o.Key) && f.maySet(space, name) {
			size := f.size(space, name)
			f.added, freed = f.added+size, freed+size
			f.put(space, name, f.adopted(space, name, o.Definition))
		}
	}
	for key := range f.values {
		if key.space == space.Index() {
			adopt([]byte(key.name))
		}
	}
	for _, key := range stored {
		adopt(key.Name())
	}
	f.added -= freed
}

// DeleteTemplate is LB.TEMPLATE DEL.
type DeleteTemplate struct {
	Prefix []byte

	Deleted bool
}

// Kind implements Op.
func (*DeleteTemplate) Kind() Kind { return KindDeleteTemplate }

// Code implements Op.
func (o *DeleteTemplate) Code(c *wire.Codec) { c.Bytes(&o.Prefix) }

// Summary implements Op.
func (*DeleteTemplate) Summary() Summary { return summary("LB.TEMPLATE DEL") }

// Apply implements Op.
func (o *DeleteTemplate) Apply(space *state.Space) error {
	rest := space.Templates().Without(o.Prefix)
	o.Deleted = len(rest) < len(space.Templates())
	space.SetTemplates(rest)
	return nil
}

func (o *DeleteTemplate) result() int64 { return bit(o.Deleted) }
