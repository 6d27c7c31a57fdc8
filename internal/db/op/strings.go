package op

import (
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

var (
	errNotInteger = fault.Invalid("value is not an integer or out of range")
	errOverflow   = fault.New(fault.ErrRange, "increment or decrement would overflow")
)

func addInts(a, b int64) (int64, error) {
	if sum := a + b; (sum > a) == (b > 0) {
		return sum, nil
	}
	return 0, errOverflow
}

// Set is SET, SETNX, SETEX and PSETEX.
type Set struct {
	Key, Value            []byte
	OnlyNew, OnlyExisting bool
	// Get asks for Old, and so refuses a key of another type.
	Get bool
	// Expiry is the key's new one, unless KeepExpiry.
	Expiry     Expiry
	KeepExpiry bool

	Applied, Existed bool
	Old              state.String
}

// Kind implements Op.
func (*Set) Kind() Kind { return KindSet }

// Code implements Op.
func (o *Set) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	c.Bytes(&o.Value)
	c.Bool(&o.OnlyNew)
	c.Bool(&o.OnlyExisting)
	c.Bool(&o.Get)
	o.Expiry.code(c)
	c.Bool(&o.KeepExpiry)
}

// Apply implements Op.
func (o *Set) Apply(space *state.Space) (err error) {
	key := space.Find(o.Key)
	o.Old = ""
	if o.Get {
		o.Old, err = state.As[state.String](key.Value())
		if err != nil {
			return err
		}
	}
	o.Existed = key.Exists()
	if o.Applied = o.Existed && !o.OnlyNew || !o.Existed && !o.OnlyExisting; !o.Applied {
		return nil
	}
	switch at := o.Expiry.at(space); {
	case o.KeepExpiry:
		key.Put(state.String(o.Value))
	case at <= space.Now():
		key.Delete()
	default:
		key.Put(state.String(o.Value))
		key.SetExpiry(at)
	}
	return nil
}

// MSet is MSET.
type MSet struct {
	Pairs [][]byte // each key, followed by its value
}

// Kind implements Op.
func (*MSet) Kind() Kind { return KindMSet }

// Code implements Op.
func (o *MSet) Code(c *wire.Codec) { codePairs(c, &o.Pairs) }

// Apply implements Op.
func (o *MSet) Apply(space *state.Space) error {
	for i := 0; i < len(o.Pairs); i += 2 {
		key := space.Find(o.Pairs[i])
		replace(&key, state.String(o.Pairs[i+1]))
	}
	return nil
}

// GetDel is GETDEL.
type GetDel struct {
	Key []byte

	Existed bool
	Old     state.String
}

// Kind implements Op.
func (*GetDel) Kind() Kind { return KindGetDel }

// Code implements Op.
func (o *GetDel) Code(c *wire.Codec) { c.Bytes(&o.Key) }

// Apply implements Op.
func (o *GetDel) Apply(space *state.Space) (err error) {
	key := space.Find(o.Key)
	o.Old, err = state.As[state.String](key.Value())
	o.Existed = err == nil && key.Delete()
	return err
}

// GetEx is GETEX.
type GetEx struct {
	Key []byte
	// Expiry is the key's new one, unless KeepExpiry.
	Expiry     Expiry
	KeepExpiry bool

	Existed bool
	Value   state.String
}

// Kind implements Op.
func (*GetEx) Kind() Kind { return KindGetEx }

// Code implements Op.
func (o *GetEx) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	o.Expiry.code(c)
	c.Bool(&o.KeepExpiry)
}

// Apply implements Op.
func (o *GetEx) Apply(space *state.Space) (err error) {
	key := space.Find(o.Key)
	o.Value, err = state.As[state.String](key.Value())
	o.Existed = err == nil && key.Exists()
	at := o.Expiry.at(space)
	if o.Existed && !o.KeepExpiry && (at != state.Never || key.Expiry() != state.Never) {
		key.SetExpiry(at)
	}
	return err
}

// Incr is INCR, INCRBY, DECR and DECRBY.
type Incr struct {
	Key []byte
	By  int64

	Sum int64
}

// Kind implements Op.
func (*Incr) Kind() Kind { return KindIncr }

// Code implements Op.
func (o *Incr) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	wire.Int(c, &o.By)
}

// Apply implements Op.
func (o *Incr) Apply(space *state.Space) error {
	key := space.Find(o.Key)
	text, err := state.As[state.String](key.Value())
	if err != nil {
		return err
	}
	old, ok := number.ParseInt([]byte(text))
	if !ok && key.Exists() {
		return errNotInteger
	}
	o.Sum, err = addInts(old, o.By)
	if err != nil {
		return err
	}
	key.Put(state.String(strconv.FormatInt(o.Sum, 10)))
	return nil
}
