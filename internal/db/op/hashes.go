package op

import (
	"math"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

var (
	errHashNotInteger = fault.Invalid("hash value is not an integer")
	errHashNotFloat   = fault.Invalid("hash value is not a float")
	errNotFinite      = fault.New(fault.ErrRange, "increment would produce NaN or Infinity")
)

// editHash returns the hash under key, or a new one that is not stored yet.
func editHash(key *state.Key) (*hash.Hash, error) {
	if !key.Exists() {
		return hash.New(), nil
	}
	return state.As[*hash.Hash](key.Edit())
}

// HSet is HSET, HMSET and HSETNX.
type HSet struct {
	Key     []byte
	Pairs   [][]byte // each field, followed by its value
	OnlyNew bool

	Added int
}

// Kind implements Op.
func (*HSet) Kind() Kind { return KindHSet }

// Code implements Op.
func (o *HSet) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	codePairs(c, &o.Pairs)
	c.Bool(&o.OnlyNew)
}

// Apply implements Op.
func (o *HSet) Apply(space *state.Space) error {
	o.Added = 0
	key := space.Find(o.Key)
	h, err := editHash(&key)
	if err != nil {
		return err
	}
	for i := 0; i < len(o.Pairs); i += 2 {
		if o.OnlyNew {
			if _, exists := h.Get(o.Pairs[i]); exists {
				continue
			}
		}
		if h.Put(o.Pairs[i], o.Pairs[i+1]) {
			o.Added++
		}
	}
	if o.Added > 0 || !o.OnlyNew {
		noteChange(&key, h)
	}
	return nil
}

// HDel is HDEL.
type HDel struct {
	Key    []byte
	Fields [][]byte

	Removed int
}

// Kind implements Op.
func (*HDel) Kind() Kind { return KindHDel }

// Code implements Op.
func (o *HDel) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	codeNames(c, &o.Fields)
}

// Apply implements Op.
func (o *HDel) Apply(space *state.Space) (err error) {
	key := space.Find(o.Key)
	o.Removed, err = removeAll[*hash.Hash](&key, o.Fields)
	return err
}

// HIncr is HINCRBY.
type HIncr struct {
	Key, Field []byte
	By         int64

	Sum int64
}

// Kind implements Op.
func (*HIncr) Kind() Kind { return KindHIncr }

// Code implements Op.
func (o *HIncr) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	c.Bytes(&o.Field)
	wire.Int(c, &o.By)
}

// Apply implements Op.
func (o *HIncr) Apply(space *state.Space) error {
	key := space.Find(o.Key)
	h, err := editHash(&key)
	if err != nil {
		return err
	}
	var old int64
	if text, ok := h.Get(o.Field); ok {
		old, ok = number.ParseInt(text)
		if !ok {
			return errHashNotInteger
		}
	}
	o.Sum, err = addInts(old, o.By)
	if err != nil {
		return err
	}
	var digits [20]byte
	h.Put(o.Field, strconv.AppendInt(digits[:0], o.Sum, 10))
	noteChange(&key, h)
	return nil
}

// HIncrFloat is HINCRBYFLOAT.
type HIncrFloat struct {
	Key, Field []byte
	// Text is the increment as it was given, and is added in a long double, as Redis
	// does. The first level stores no Text, and adds By in a float.
	Text []byte
	By   float64

	Sum []byte // as it is stored
}

// Kind implements Op.
func (*HIncrFloat) Kind() Kind { return KindHIncrFloat }

// Code implements Op.
func (o *HIncrFloat) Code(c *wire.Codec) {
	const tagText = 1
	c.Bytes(&o.Key)
	c.Bytes(&o.Field)
	c.Float(&o.By)
	if c.Level() == wire.Level1 {
		o.Text = nil // The leader must apply what its followers will read, even if the level rises first.
	} else if c.Option(tagText, len(o.Text) > 0) {
		c.Bytes(&o.Text)
	}
}

// Apply implements Op.
func (o *HIncrFloat) Apply(space *state.Space) error {
	key := space.Find(o.Key)
	h, err := editHash(&key)
	if err != nil {
		return err
	}
	old, exists := h.Get(o.Field)
	if !exists {
		old = []byte("0")
	}
	if len(o.Text) > 0 && space.Level() >= wire.Level2 {
		err = o.addLongDouble(old)
	} else {
		err = o.addFloat(old)
	}
	if err != nil {
		return err
	}
	h.Put(o.Field, o.Sum)
	noteChange(&key, h)
	return nil
}

func (o *HIncrFloat) addLongDouble(text []byte) error {
	old, ok := number.ParseLongDouble(text)
	by, validBy := number.ParseLongDouble(o.Text)
	if !ok || !validBy {
		return errHashNotFloat
	}
	sum, finite := old.Add(by)
	if !finite {
		return errNotFinite
	}
	o.Sum = sum.Append(o.Sum[:0])
	return nil
}

func (o *HIncrFloat) addFloat(text []byte) error {
	old, ok := number.ParseFloat(text)
	if !ok {
		return errHashNotFloat
	}
	sum := old + o.By
	if math.IsNaN(sum) || math.IsInf(sum, 0) {
		return errNotFinite
	}
	o.Sum = number.AppendPlain(o.Sum[:0], sum)
	return nil
}
