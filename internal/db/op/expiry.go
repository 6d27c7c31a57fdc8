package op

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// An Expiry is when a key expires. The zero Expiry is never.
type Expiry struct {
	Base   Base
	Millis int64
}

// A Base is what an Expiry counts from.
type Base uint8

// The bases. Now is the time of the log record, so a replay agrees.
const (
	NoExpiry Base = iota
	FromNow
	FromEpoch
)

func (e *Expiry) code(c *wire.Codec) {
	wire.Enum(c, &e.Base, FromEpoch)
	wire.Int(c, &e.Millis)
}

// at returns e in Unix milliseconds. Only NoExpiry gives state.Never.
func (e Expiry) at(space *state.Space) int64 {
	var base int64
	switch e.Base {
	case NoExpiry:
		return state.Never
	case FromNow:
		base = space.Now()
	}
	return base + min(e.Millis, state.Never-1-base)
}

// An ExpireIf is a set of conditions on a key's present expiry.
type ExpireIf uint8

// The conditions: NX, XX, GT and LT. Having no expiry counts as the latest.
const (
	IfPersistent ExpireIf = 1 << iota
	IfExpiring
	IfLater
	IfSooner
)

// Expire is the EXPIRE family and PERSIST. A time that has come deletes the key.
type Expire struct {
	Key    []byte
	Expiry Expiry
	If     ExpireIf

	Applied bool
}

// Kind implements Op.
func (*Expire) Kind() Kind { return KindExpire }

// Code implements Op.
func (o *Expire) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	o.Expiry.code(c)
	wire.Int(c, &o.If)
}

// Apply implements Op.
func (o *Expire) Apply(space *state.Space) error {
	key := space.Find(o.Key)
	old, at := key.Expiry(), o.Expiry.at(space)
	unmet := o.If&IfPersistent != 0 && old != state.Never || o.If&IfExpiring != 0 && old == state.Never ||
		o.If&IfLater != 0 && at <= old || o.If&IfSooner != 0 && at >= old
	if o.Applied = key.Exists() && !unmet; o.Applied {
		key.SetExpiry(at)
	}
	return nil
}
