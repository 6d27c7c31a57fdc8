// Package op holds the operations: the only code that changes a state, and
// what the log stores.
//
// An operation's arguments are fields that its Code method lists, and borrow
// the caller's bytes. Its results are other fields, which Apply sets whatever
// they held, so that an operation can be used again. Apply depends on no clock,
// random source or map order, changes nothing if it returns an error, and
// checks its own arguments, since a record may have come from anywhere.
//
// Work that grows with the data goes into a state.Job, and the operation is a Heavy.
//
// A released operation can change in two ways. It gains an argument as a
// wire.Codec.Option at the end of its Code. It gains a new outcome for the same
// arguments only where Space.Level says so, since old logs must replay as they ran.
package op

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// An Op is a write.
type Op interface {
	Kind() Kind
	Code(*wire.Codec)
	Apply(*state.Space) error
	Summary() Summary
}

// A Kind identifies a type of Op in the log. A number never changes its
// meaning, and neither does its encoding at a released level.
type Kind uint8

// Code encodes or decodes an Op of any kind, and ends its options.
func Code(c *wire.Codec, o *Op) {
	var kind Kind
	if !c.Decoding() {
		kind = (*o).Kind()
	}
	wire.Int(c, &kind)
	if c.Decoding() {
		*o = New(kind)
		c.Check(*o != nil, "an operation is of an unknown kind")
	}
	if *o != nil {
		c.Need(kind.Level())
		(*o).Code(c)
		c.EndOptions()
	}
}

// New returns a zero Op of the given kind, or nil if there is no such kind.
func New(kind Kind) Op {
	if kind == KindScript {
		return new(Script)
	}
	if o := newBoardOp(kind); o != nil {
		return o
	}
	return newRedisOp(kind)
}

func codeNames(c *wire.Codec, names *[][]byte) { wire.List(c, names, (*wire.Codec).Bytes) }
