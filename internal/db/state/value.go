package state

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A Value is what a key holds. This file lists the types.
type Value interface {
	// Type returns what TYPE calls the value. Snapshots store it too, but see saveValue.
	Type() string
	// Memory returns about how many bytes the value takes.
	Memory() int
	// Save writes the value, which may be frozen.
	Save(*wire.Encoder)
	// Epochs returns the epochs of the value's pages, or nil if it has none.
	Epochs() *paged.Epochs
	// Check returns an error if an index or a count in the value is wrong.
	Check() error
}

// A String is a Redis string.
type String string

// Type implements Value.
func (String) Type() string { return "string" }

// Memory implements Value.
func (s String) Memory() int { return 16 + len(s) }

// Save implements Value.
func (s String) Save(e *wire.Encoder) { e.String(string(s)) }

// Epochs implements Value.
func (String) Epochs() *paged.Epochs { return nil }

// Check implements Value.
func (String) Check() error { return nil }

// fork returns a value that shares its pages with v. One of the two must be frozen.
func fork(v Value) Value {
	switch v := v.(type) {
	case *zset.Set:
		return v.Fork()
	case *hash.Hash:
		return v.Fork()
	case *hash.Set:
		return v.Fork()
	case *board.Board:
		return v.Fork()
	case String:
		return v
	}
	panic(fmt.Sprintf("state: no fork of %T", v))
}

func saveValue(e *wire.Encoder, v Value) {
	if _, isBoard := v.(*board.Board); isBoard {
		e.String("board") // even if it passes for a sorted set
	} else {
		e.String(v.Type())
	}
	v.Save(e)
}

func (s *State) loadValue(d *wire.Decoder) Value {
	switch string(d.Bytes()) {
	case "string":
		return String(d.String())
	case "hash":
		return hash.Load(d)
	case "set":
		return hash.LoadSet(d)
	case "board":
		return board.Load(d, func(name string) *period.Zone { return s.zones[name] }, s.now)
	case "zset":
		return zset.Load(d)
	}
	d.Fail("a key's type is unknown")
	return nil
}

// Clone returns a new value with the contents of v, which may be frozen.
func Clone(v Value) Value {
	switch v := v.(type) {
	case *zset.Set:
		return v.Clone()
	case *hash.Hash:
		return v.Clone()
	case *hash.Set:
		return v.Clone()
	case *board.Board:
		return v.Clone()
	case String:
		return v
	}
	panic(fmt.Sprintf("state: no clone of %T", v))
}
