package op

import (
	"bytes"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A Cost is about how many stored rows an operation handles, and how many bytes it
// copies. Scripts are charged by it, so unlike Heavy and Forecast it depends on nothing
// that differs between nodes, such as Value.Memory.
type Cost struct{ Rows, Bytes int64 }

// usualRowBytes is what a row takes beside its name.
const usualRowBytes = 64

func (c Cost) plus(other Cost) Cost { return Cost{c.Rows + other.Rows, c.Bytes + other.Bytes} }

func copyOf(rows int64) Cost { return Cost{rows, rows * usualRowBytes} }

// adoptedBy returns the cost of a sorted set that a board adopts, unless d is nil.
func (c Cost) adoptedBy(d *boarddef.Definition) Cost {
	if d == nil {
		return c
	}
	return c.plus(copyOf(c.Rows * board.RowCost(d)))
}

// CostOf returns what o would cost beyond its arguments. It takes time in proportion to the rows.
func CostOf(o Op, space *state.Space) Cost {
	if costly, ok := o.(interface{ charge(*state.Space) Cost }); ok {
		return costly.charge(space)
	}
	return Cost{}
}

func (o *ZAdd) charge(space *state.Space) Cost     { return writeCost(space, o.Key, len(o.Pairs)) }
func (o *ZRem) charge(space *state.Space) Cost     { return writeCost(space, o.Key, len(o.Members)) }
func (o *WriteRow) charge(space *state.Space) Cost { return writeCost(space, o.Key, 1) }

// These take as long as storing that many rows.
func (*HIncrFloat) charge(*state.Space) Cost { return Cost{Rows: 24} }
func (*Flush) charge(*state.Space) Cost      { return Cost{Rows: 24} }

func (o *Copy) charge(space *state.Space) Cost {
	return weigh(space, o.From).adoptedBy(adopter(space, o.From, o.toSpace(space), o.To))
}

func (o *Rename) charge(space *state.Space) Cost { return moveCost(space, o.From, space, o.To) }

func (o *Move) charge(space *state.Space) Cost {
	return moveCost(space, o.Key, space.State().Space(o.ToSpace), o.Key)
}

func moveCost(space *state.Space, from []byte, toSpace *state.Space, to []byte) Cost {
	if d := adopter(space, from, toSpace, to); d != nil {
		return weigh(space, from).adoptedBy(d)
	}
	return Cost{}
}

func (o *ZRangeStore) charge(space *state.Space) Cost {
	set, err := space.SortedBy(o.From, o.Query.By)
	if err != nil {
		return Cost{}
	}
	from, to := o.Query.Positions(set)
	return weighRange(set, from, to).adoptedBy(definitionAt(space, o.To))
}

func (o *ZCombine) charge(space *state.Space) Cost {
	c := CostOfFormula(&o.Formula, space).adoptedBy(definitionAt(space, o.To))
	c.Rows = max(c.Rows, int64(o.Rows(space)))
	return c
}

// CostOfFormula returns the size of inputs that together have all members of a formula's result.
func CostOfFormula(f *zset.Formula, space *state.Space) (c Cost) {
	keys := f.Keys
	switch f.Operator {
	case zset.Difference:
		keys = keys[:1]
	case zset.Intersection:
		keys = [][]byte{slices.MinFunc(keys, func(a, b []byte) int { return lengthAt(space, a) - lengthAt(space, b) })}
	default:
		keys = slices.CompactFunc(slices.SortedFunc(slices.Values(keys), slices.Compare), slices.Equal)
	}
	for _, name := range keys {
		if set, err := space.Sorted(name); err == nil {
			c = c.plus(weighRange(set, 0, set.Len()))
		} else {
			c = c.plus(weigh(space, name))
		}
	}
	return c
}

func (o *ZRemRange) charge(space *state.Space) Cost {
	rows := o.Rows(space)
	return Cost{Rows: int64(rows)}.plus(writeCost(space, o.Key, rows))
}

func (o *ZPop) charge(space *state.Space) Cost { return Cost{Rows: int64(o.Rows(space))} }

func (o *WriteRows) charge(space *state.Space) (c Cost) {
	for i := range o.Rows {
		c = c.plus(writeCost(space, o.Rows[i].Key, 2)) // Each row is rehearsed first.
		if b := boardAt(space, o.Rows[i].Key); b != nil {
			c.Rows += b.RehearsalCost()
		}
	}
	return c
}

func (o *EditMembers) charge(space *state.Space) Cost {
	c := writeCost(space, o.Key, len(o.Members))
	if b := boardAt(space, o.Key); b != nil && (o.Edit == Hide || o.Edit == Show) {
		c.Rows += b.HideCost() * int64(len(o.Members))
	}
	return c
}

func (o *Amend) charge(space *state.Space) Cost {
	c := writeCost(space, o.Key, 1)
	if b := boardAt(space, o.Key); b != nil {
		c = c.plus(copyOf(b.CopiedByAmend(o.Period)))
	}
	return c
}

func (o *NextRound) charge(space *state.Space) Cost {
	c := writeCost(space, o.Key, 1)
	if b := boardAt(space, o.Key); b != nil {
		rows, copied := b.NextCost()
		c = c.plus(Cost{rows, copied * usualRowBytes})
	}
	return c
}

func (o *Erase) charge(space *state.Space) Cost {
	const rowsPerBoard = 4
	var c Cost
	for key := range space.BoardsFrom(string(o.Prefix)) {
		if !bytes.HasPrefix(key.Name(), o.Prefix) {
			break
		}
		c.Rows += rowsPerBoard + key.Value().(*board.Board).EraseCost()
	}
	return c
}

// writeCost returns the cost of changing some members at a key, if it is or may become a board.
func writeCost(space *state.Space, name []byte, members int) Cost {
	const newBoardMembers = 16 // Making a board takes as long as writing this many.
	key := space.Find(name)
	if b, ok := key.Value().(*board.Board); ok {
		return Cost{Rows: int64(members) * board.WriteCost(b.Definition())}
	}
	if key.Exists() {
		return Cost{}
	}
	if d := templateAt(space, name); d != nil {
		return Cost{Rows: int64(members)*board.WriteCost(d) + newBoardMembers*board.RowCost(d)}
	}
	return Cost{}
}

func boardAt(space *state.Space, name []byte) *board.Board {
	b, _ := new(space.Find(name)).Value().(*board.Board)
	return b
}

func templateAt(space *state.Space, name []byte) *boarddef.Definition {
	if t := space.Templates().For(name); t != nil {
		return t.Definition
	}
	return nil
}

// definitionAt returns the definition of the board at a key, or else of its template, or nil.
func definitionAt(space *state.Space, name []byte) *boarddef.Definition {
	if b := boardAt(space, name); b != nil {
		return b.Definition()
	}
	return templateAt(space, name)
}

// adopter returns the definition of the board that adopts one key's value as it comes under another, or nil.
func adopter(space *state.Space, from []byte, toSpace *state.Space, to []byte) *boarddef.Definition {
	if _, isSet := new(space.Find(from)).Value().(*zset.Set); isSet {
		return templateAt(toSpace, to)
	}
	return nil
}

func lengthAt(space *state.Space, name []byte) int {
	if v, ok := new(space.Find(name)).Value().(interface{ Len() int }); ok {
		return v.Len()
	}
	return 0
}

// weigh returns the cost of copying a key's value.
func weigh(space *state.Space, name []byte) (c Cost) {
	switch v := new(space.Find(name)).Value().(type) {
	case nil:
		return c
	case state.String:
		return Cost{Bytes: int64(len(v))}
	case *hash.Hash:
		return weighTable(&v.Table)
	case *hash.Set:
		return weighTable(&v.Table)
	case *board.Board:
		d := v.Definition()
		c = copyOf((1 + v.KeptRows(space.Now())) * board.RowCost(d) / int64(len(d.Periods)))
	}
	if set, err := space.Sorted(name); err == nil {
		names := weighRange(set, 0, set.Len())
		c = Cost{max(c.Rows, names.Rows), c.Bytes + names.Bytes}
	}
	return c
}

func weighTable(t *hash.Table) Cost {
	c := copyOf(int64(t.Len()))
	for entry := range t.All {
		c.Bytes += int64(len(entry.Name) + len(entry.Value))
	}
	return c
}

func weighRange(set zset.Reader, from, to int) Cost {
	c := copyOf(int64(to - from))
	for entry := range zset.Entries(set, from, to) {
		c.Bytes += int64(len(entry.Member))
	}
	return c
}
