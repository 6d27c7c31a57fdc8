package op

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// WriteRow is LB.WRITE.
type WriteRow struct {
	Key []byte
	board.Write

	Result board.Change
}

// Kind implements Op.
func (*WriteRow) Kind() Kind { return KindWriteRow }

// The tags of WriteRow's options.
const (
	tagExpect = iota + 1
	tagWithPassed
	tagWithPeriods
	tagAt
)

// Code implements Op. Further clauses of LB.WRITE go at its end, as options.
func (o *WriteRow) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	c.Bytes(&o.Member)
	wire.List(c, &o.Updates, codeUpdate)
	wire.Enum(c, &o.If, board.IfExists)
	c.Bool(&o.WithRow)
	codeToken(c, &o.HasToken, &o.Token)
	if c.Option(tagExpect, len(o.Expectations) > 0) {
		wire.List(c, &o.Expectations, func(c *wire.Codec, x *board.Expectation) {
			c.Bytes(&x.Field)
			c.Bytes(&x.Value)
		})
	}
	if c.Option(tagWithPassed, o.WithPassed != 0) {
		wire.Int(c, &o.WithPassed)
	}
	c.Flag(tagWithPeriods, &o.WithPeriods)
	if c.Option(tagAt, o.HasAt) {
		o.HasAt = true
		wire.Int(c, &o.At)
	}
}

func codeToken(c *wire.Codec, hasToken *bool, token *[]byte) {
	c.Bool(hasToken)
	if *hasToken {
		c.Bytes(token)
	}
}

func codeUpdate(c *wire.Codec, u *board.Update) {
	wire.Enum(c, &u.Verb, board.Unset)
	if u.Verb == board.Unset {
		c.Need(wire.Level2)
	}
	c.Bytes(&u.Field)
	c.Bytes(&u.Value)
}

// Apply implements Op.
func (o *WriteRow) Apply(space *state.Space) error {
	key := space.Find(o.Key)
	b, err := key.EditOrNewBoard()
	if err != nil {
		return err
	}
	changed, err := b.Write(&o.Write, space.Now(), &o.Result)
	if err != nil {
		return err
	}
	key.Wrote(b, changed)
	if o.HasToken {
		key.Schedule(b)
	}
	return nil
}

// Warm implements state.Mover.
func (o *WriteRow) Warm(v state.Value, _ *zset.Warmer, boards *board.Warmer) {
	if b, ok := v.(*board.Board); ok {
		boards.AddWrite(b, &o.Write)
	}
}
