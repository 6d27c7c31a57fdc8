package op

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// MaxRows is the most rows that one WriteRows may have.
const MaxRows = 1024

// ErrRowCount refuses a WriteRows with no rows, or too many.
var ErrRowCount = fault.Invalid(fmt.Sprintf("a write of several rows has 1 to %d of them", MaxRows))

// WriteRows is LB.MWRITE: writes that are made all or none. Each has its own Result.
type WriteRows struct {
	HasToken bool
	Token    []byte
	Rows     []WriteRow

	steps []board.Step // kept for its memory
}

// Kind implements Op.
func (*WriteRows) Kind() Kind { return KindWriteRows }

// Code implements Op.
func (o *WriteRows) Code(c *wire.Codec) {
	codeToken(c, &o.HasToken, &o.Token)
	wire.List(c, &o.Rows, func(c *wire.Codec, row *WriteRow) {
		row.Code(c)
		c.EndOptions()
	})
}

// Apply implements Op.
func (o *WriteRows) Apply(space *state.Space) error {
	if len(o.Rows) == 0 || len(o.Rows) > MaxRows {
		return ErrRowCount
	}
	o.steps = o.steps[:0]
	defer func() { clear(o.steps) }() // so that no board is kept alive
	for i := range o.Rows {
		row := &o.Rows[i]
		b, err := o.boardOf(space, row.Key)
		if err == nil {
			err = b.CheckStep(&row.Write, space.Now())
		}
		if err != nil {
			return board.RowError(i, err)
		}
		o.steps = append(o.steps, board.Step{Key: row.Key, Board: b, Write: &row.Write, Change: &row.Result})
	}
	if err := board.WriteAll(o.steps, o.HasToken, o.Token, space.Now()); err != nil {
		return err
	}
	for i, step := range o.steps {
		key := space.Find(step.Key)
		key.Wrote(step.Board, step.Changed)
		if i == 0 && o.HasToken {
			key.Schedule(step.Board)
		}
	}
	return nil
}

// boardOf returns the board for a row. All rows of a missing key get the same new one.
func (o *WriteRows) boardOf(space *state.Space, name []byte) (*board.Board, error) {
	key := space.Find(name)
	if !key.Exists() {
		if i := slices.IndexFunc(o.steps, func(s board.Step) bool { return bytes.Equal(s.Key, name) }); i >= 0 {
			return o.steps[i].Board, nil
		}
	}
	return key.EditOrNewBoard()
}

// Summary implements Op.
func (o *WriteRows) Summary() Summary {
	s := summary("LB.MWRITE")
	for i := range o.Rows {
		s.Keys = append(s.Keys, o.Rows[i].Key)
	}
	return s
}

func (o *WriteRows) result() int64 {
	var sum state.Checksum
	for i := range o.Rows {
		sum = sum.With(o.Rows[i].result())
	}
	return int64(sum)
}

func (o *WriteRows) firstRow() (key, member []byte) {
	if len(o.Rows) == 0 {
		return nil, nil
	}
	return o.Rows[0].firstRow()
}
