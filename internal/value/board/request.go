package board

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// This file has what is stored of a remembered write: its request and its reply.
// For a write that the first release takes, both are that release's bytes. Anything
// more is an option behind them.

// A request is a digest of what a command asks for, however it is spelled.
type request [2]int64

func digest(code func(*wire.Codec)) request {
	sum := sha256.Sum256(wire.Append(make([]byte, 0, 64), code))
	return request{int64(binary.LittleEndian.Uint64(sum[:])), int64(binary.LittleEndian.Uint64(sum[8:]))}
}

// The tags of a request's options.
const (
	tagExpected = iota + 1
	tagWithPassed
	tagWithPeriods
)

// encodeRequest encodes a write that wr has accepted. It sorts the clauses, whose
// order has no meaning.
func (wr *writer) encodeRequest(c *wire.Codec, w *Write) {
	slices.SortFunc(wr.edits, func(a, b edit) int { return int(a.field) - int(b.field) })
	slices.SortFunc(wr.expected, func(a, b expected) int { return a.field - b.field })
	c.Bytes(&w.Member)
	wire.Int(c, &w.If)
	c.Bool(&w.WithRow)
	wire.List(c, &wr.edits, func(c *wire.Codec, e *edit) {
		wire.Int(c, &e.field)
		wire.Int(c, &e.verb)
		wire.Int(c, &e.word)
		c.Bytes(new(wr.textOf(e)))
	})
	if c.Option(tagExpected, len(wr.expected) > 0) {
		wire.List(c, &wr.expected, func(c *wire.Codec, x *expected) {
			wire.Int(c, &x.field)
			wire.Int(c, &x.word)
			c.Bytes(&x.text)
		})
	}
	if c.Option(tagWithPassed, w.WithPassed > 0) {
		wire.Int(c, &w.WithPassed)
	}
	c.Flag(tagWithPeriods, &w.WithPeriods)
}

// requestOfSteps starts with a negative number, where a single write has its member's length.
func requestOfSteps(steps []Step) request {
	return digest(func(c *wire.Codec) {
		wire.Int(c, new(-1))
		wire.List(c, &steps, func(c *wire.Codec, s *Step) {
			wr := s.Board.newWriter()
			defer wr.release()
			_ = wr.accept(s.Write) // CheckStep has had no error
			c.Bytes(&s.Key)
			wr.encodeRequest(c, s.Write)
			c.EndOptions()
		})
	})
}

// The tags of a reply's options.
const (
	tagPeriods = iota + 1
	tagOwnFields
	tagNextChange // another change follows
)

// codeChange codes the reply to one write, and returns whether another follows.
// Its row has the fields of b, or else is stored with its own.
func (b *Board) codeChange(c *wire.Codec, change *Change, more bool) bool {
	row := &change.Row
	var texts [][]byte
	if c.Decoding() {
		change.reset()
		row.schema = b.schema.members
	} else if change.HasRow {
		for _, field := range row.schema.textFields {
			texts = append(texts, row.texts[field])
		}
	}
	c.Bool(&change.Changed)
	wire.Int(c, &change.Before)
	wire.Int(c, &change.Rank)
	c.Bool(&change.HasRow)
	if change.HasRow {
		wire.List(c, &row.words, wire.Int[int64])
		wire.List(c, &texts, (*wire.Codec).Bytes)
	}
	if c.Option(tagPeriods, len(change.Periods) > 0) {
		wire.List(c, &change.Periods, codePeriodChange)
	}
	if c.Option(tagOwnFields, change.HasRow && row.schema != b.schema.members) {
		codeFields(c, &row.schema)
	}
	if c.Decoding() && change.HasRow {
		row.Rank = change.Rank
		c.Check(row.setTexts(texts), "a remembered row has other fields")
	}
	return c.Option(tagNextChange, more)
}

func codePeriodChange(c *wire.Codec, p *PeriodChange) {
	c.String(&p.Label)
	c.Bool(&p.Changed)
	wire.Int(c, &p.Before)
	wire.Int(c, &p.Rank)
}

// codeFields codes as much of a schema as it takes to show a Row.
func codeFields(c *wire.Codec, s **rowSchema) {
	fields := (*s).fields
	wire.List(c, &fields, func(c *wire.Codec, f *boarddef.Field) {
		c.String(&f.Name)
		wire.Enum(c, &f.Type, number.Text)
	})
	if c.Decoding() {
		*s = schemaOfFields(fields)
	}
}
