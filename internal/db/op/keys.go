package op

import (
	"bytes"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// ErrNoKey refuses a Rename of a key that does not exist.
var ErrNoKey = fault.Invalid("no such key")

var errSameKey = fault.Invalid("source and destination objects are the same")

// Delete deletes keys.
type Delete struct {
	Keys [][]byte

	Deleted int
}

// Kind implements Op.
func (*Delete) Kind() Kind { return KindDelete }

// Code implements Op.
func (o *Delete) Code(c *wire.Codec) { codeNames(c, &o.Keys) }

// Apply implements Op.
func (o *Delete) Apply(space *state.Space) error {
	o.Deleted = 0
	for _, name := range o.Keys {
		if key := space.Find(name); key.Delete() {
			o.Deleted++
		}
	}
	return nil
}

// Rename is RENAME and RENAMENX. The value takes its expiry along.
type Rename struct {
	From, To []byte
	OnlyNew  bool

	Applied bool
}

// Kind implements Op.
func (*Rename) Kind() Kind { return KindRename }

// Code implements Op.
func (o *Rename) Code(c *wire.Codec) {
	c.Bytes(&o.From)
	c.Bytes(&o.To)
	c.Bool(&o.OnlyNew)
}

// Apply implements Op.
func (o *Rename) Apply(space *state.Space) error {
	from, to := space.Find(o.From), space.Find(o.To)
	o.Applied = false
	if !from.Exists() {
		return ErrNoKey
	}
	if bytes.Equal(o.From, o.To) || o.OnlyNew && to.Exists() {
		return nil
	}
	o.Applied = true
	return moveValue(&from, space, o.To)
}

// Move is MOVE. The value takes its expiry along.
type Move struct {
	Key     []byte
	ToSpace int

	Applied bool
}

// Kind implements Op.
func (*Move) Kind() Kind { return KindMove }

// Code implements Op.
func (o *Move) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	state.CodeSpace(c, &o.ToSpace)
}

// Apply implements Op.
func (o *Move) Apply(space *state.Space) error {
	toSpace := space.State().Space(o.ToSpace)
	if toSpace == space {
		return errSameKey
	}
	from, to := space.Find(o.Key), toSpace.Find(o.Key)
	o.Applied = from.Exists() && !to.Exists()
	if o.Applied {
		return moveValue(&from, toSpace, o.Key)
	}
	return nil
}

// Copy is COPY. The copy has the same expiry.
type Copy struct {
	From, To []byte
	// ToSpace is where the copy goes if Elsewhere, and else it stays in the space.
	Elsewhere bool
	ToSpace   int
	Replace   bool

	Applied bool
	Found   bool // From exists
}

// Kind implements Op.
func (*Copy) Kind() Kind { return KindCopy }

// Code implements Op.
func (o *Copy) Code(c *wire.Codec) {
	c.Bytes(&o.From)
	c.Bytes(&o.To)
	c.Bool(&o.Elsewhere)
	state.CodeSpace(c, &o.ToSpace)
	c.Bool(&o.Replace)
}

// Apply implements Op.
func (o *Copy) Apply(space *state.Space) error {
	o.Applied = false
	toSpace := o.toSpace(space)
	if toSpace == space && bytes.Equal(o.From, o.To) {
		return errSameKey
	}
	from, to := space.Find(o.From), toSpace.Find(o.To)
	o.Found = from.Exists()
	if !o.Found || to.Exists() && !o.Replace {
		return nil
	}
	job := &state.Job{Rows: o.Rows(space), Expiry: from.Expiry(), NextEnd: nextEnd(from.Value())}
	source := state.Freeze(&job.Inputs, from.Value())
	o.Applied = true
	if adopter, set := adopterOf(source, toSpace, o.To); adopter != nil {
		return storeSet(&to, adopter, job, func() *zset.Set { return set })
	}
	job.Run = func(state.Value) (state.Value, error) { return state.Clone(source), nil }
	return to.Build(job)
}

func (o *Copy) toSpace(space *state.Space) *state.Space {
	if o.Elsewhere {
		return space.State().Space(o.ToSpace)
	}
	return space
}

// Flush is FLUSHDB and, with All, FLUSHALL.
type Flush struct {
	All bool
}

// Kind implements Op.
func (*Flush) Kind() Kind { return KindFlush }

// Code implements Op.
func (o *Flush) Code(c *wire.Codec) { c.Bool(&o.All) }

// Apply implements Op.
func (o *Flush) Apply(space *state.Space) error {
	for i := range state.Spaces {
		if o.All || i == space.Index() {
			space.State().Space(i).Flush()
		}
	}
	return nil
}
