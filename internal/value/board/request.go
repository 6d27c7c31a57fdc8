package board

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// This file has what is stored of a remembered write: its request and its reply.
// For a write that the first release takes, both are that release's bytes.

// A request is a digest of what a command asks for, however it is spelled.
type request [2]int64

func digest(code func(*wire.Codec)) request {
	sum := sha256.Sum256(wire.Append(make([]byte, 0, 64), code))
	return request{int64(binary.LittleEndian.Uint64(sum[:])), int64(binary.LittleEndian.Uint64(sum[8:]))}
}

// requestOf returns the request of an LB.WRITE that wr has accepted.
func (wr *writer) requestOf(w *Write, now int64) request {
	if len(wr.expected) > 0 || w.WithPassed > 0 || w.WithPeriods || w.HasAt {
		return digest(func(c *wire.Codec) {
			wire.Int(c, new(requestWrite))
			wr.encodeRequest(c, w)
		})
	}
	// The first release's form, which goes by the indexes and the words of fields.
	edits := wr.edits
	if s := wr.board.schemaOfToken(w.Token, now); s != wr.board.schema {
		// If that schema refuses the updates, there are no edits, as in no remembered write.
		edits, _ = s.resolve(w.Updates, make([]edit, 0, len(w.Updates)))
	}
	slices.SortFunc(edits, func(a, b edit) int { return int(a.field) - int(b.field) })
	return digest(func(c *wire.Codec) {
		c.Bytes(&w.Member)
		wire.Int(c, &w.If)
		c.Bool(&w.WithRow)
		wire.List(c, &edits, func(c *wire.Codec, e *edit) {
			wire.Int(c, &e.field)
			wire.Int(c, &e.verb)
			wire.Int(c, &e.word)
			c.Bytes(new(wr.textOf(e)))
		})
	})
}

// Any other request starts with one of these, where that form has its member's length.
const (
	requestWrite = -1 - iota
	requestSteps
	requestAmendment
)

// encodeRequest encodes a write that wr has accepted, in a form that depends neither on
// the order of its clauses nor on the order and the digits of the board's fields.
func (wr *writer) encodeRequest(c *wire.Codec, w *Write) {
	fields := wr.schema.def.Fields
	var clauses []string
	for i := range wr.edits {
		e := &wr.edits[i]
		clauses = append(clauses, spell(e.verb.String(), &fields[e.field], e.word, wr.updates[e.update].Value))
	}
	for _, x := range wr.expected {
		clauses = append(clauses, spell("EXPECT", &fields[x.field], x.word, x.text))
	}
	slices.Sort(clauses)
	c.Bytes(&w.Member)
	wire.List(c, &clauses, (*wire.Codec).String)
	wire.Int(c, &w.If)
	c.Bool(&w.WithRow)
	wire.Int(c, &w.WithPassed)
	c.Bool(&w.WithPeriods)
	c.Bool(&w.HasAt)
	wire.Int(c, &w.At)
}

// spell returns the one spelling of a clause, whose value was given as text and read as word.
func spell(keyword string, f *boarddef.Field, word int64, text []byte) string {
	clause := keyword + " " + f.Name
	switch {
	case word == number.Unset:
		return clause
	case f.Type == number.Text:
		return clause + " " + string(text)
	}
	return clause + " " + spellNumber(number.Value{Word: word, Type: f.Type}, text)
}

// spellNumber spells v, which was read from text, alike for every type that takes the text.
// So a FLOAT is spelled as it was before it was rounded, if an exact type could hold it.
func spellNumber(v number.Value, text []byte) string {
	for t := number.Int; v.Type == number.Float && t <= number.MaxDigits; t++ {
		if word, fit := t.Parse(text); fit == number.Fits {
			v = number.Value{Word: word, Type: t}
		}
	}
	spelled := string(v.Append(nil))
	if v.Type == number.Int || v.Type == number.Float {
		return spelled
	}
	return strings.TrimSuffix(strings.TrimRight(spelled, "0"), ".")
}

func requestOfSteps(steps []Step) request {
	return digest(func(c *wire.Codec) {
		wire.Int(c, new(requestSteps))
		wire.List(c, &steps, func(c *wire.Codec, s *Step) {
			wr := s.Board.newWriter()
			defer wr.release()
			_ = wr.accept(s.Write) // CheckStep has had no error
			c.Bytes(&s.Key)
			wr.encodeRequest(c, s.Write)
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
// Its row has the fields of s, or else is stored with its own.
func (s *schema) codeChange(c *wire.Codec, change *Change, more bool) bool {
	row := &change.Row
	var texts [][]byte
	if c.Decoding() {
		change.reset()
		row.schema = s.members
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
	if c.Option(tagOwnFields, change.HasRow && row.schema != s.members) {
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
