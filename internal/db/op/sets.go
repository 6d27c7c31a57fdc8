package op

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// SAdd is SADD.
type SAdd struct {
	Key     []byte
	Members [][]byte

	Added int
}

// Kind implements Op.
func (*SAdd) Kind() Kind { return KindSAdd }

// Code implements Op.
func (o *SAdd) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	codeNames(c, &o.Members)
}

// Apply implements Op.
func (o *SAdd) Apply(space *state.Space) error {
	o.Added = 0
	key := space.Find(o.Key)
	set, err := state.As[*hash.Set](key.Edit())
	if err != nil {
		return err
	}
	if set == nil {
		set = hash.NewSet()
	}
	for _, member := range o.Members {
		if set.Put(member, nil) {
			o.Added++
		}
	}
	if o.Added > 0 {
		noteChange(&key, set)
	}
	return nil
}

// SRem is SREM.
type SRem struct {
	Key     []byte
	Members [][]byte

	Removed int
}

// Kind implements Op.
func (*SRem) Kind() Kind { return KindSRem }

// Code implements Op.
func (o *SRem) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	codeNames(c, &o.Members)
}

// Apply implements Op.
func (o *SRem) Apply(space *state.Space) (err error) {
	key := space.Find(o.Key)
	o.Removed, err = removeAll[*hash.Set](&key, o.Members)
	return err
}
