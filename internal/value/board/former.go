package board

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A remembered write goes by the indexes and types of its board's fields, which keeps it
// small. LB.ALTER cannot rewrite it, since its request is a digest. So the board keeps its
// former schemas for as long as it may remember a write that was made under them.

// A formerSchema is an item of a list that never changes, newest first.
type formerSchema struct {
	schema   *schema
	arrivals int64 // the board's writes before it got another
	until    int64 // by then all of those are forgotten
	older    *formerSchema
}

// noteFormerSchema must follow when the board has given up a schema.
func (b *Board) noteFormerSchema(s *schema, now int64) {
	b.former = b.former.needed(now)
	if n := b.remembered.Len(table.All); n > 0 {
		until := b.remembered.Word(b.remembered.At(table.All, n-1), wordForget)
		b.former = &formerSchema{s, b.arrivals, until, b.former}
	}
}

// needed returns the list without the schemas whose writes are all forgotten.
func (f *formerSchema) needed(now int64) *formerSchema {
	if f == nil || f.until <= now {
		return nil
	}
	return &formerSchema{f.schema, f.arrivals, f.until, f.older.needed(now)}
}

// schemaOfRemembered returns the schema under which a remembered write was made.
func (b *Board) schemaOfRemembered(r table.Row) *schema {
	s := b.schema
	for f := b.former; f != nil && b.remembered.Word(r, rememberedLayout.Arrival) <= f.arrivals; f = f.older {
		s = f.schema
	}
	return s
}

// schemaOfToken returns the schema by which a write with a token is to be digested.
func (b *Board) schemaOfToken(token []byte, now int64) *schema {
	if b.former != nil {
		if r, ok := new(b.rememberedTable()).Lookup(token); ok && b.remembered.Word(r, wordForget) > now {
			return b.schemaOfRemembered(r)
		}
	}
	return b.schema
}

// codeFormerSchemas codes each as an option of the board.
func (b *Board) codeFormerSchemas(c *wire.Codec) {
	for link := &b.former; c.Option(tagFormerSchema, *link != nil); link = &(*link).older {
		if c.Decoding() {
			*link = &formerSchema{schema: b.schema}
		}
		codeSchema(c, &(*link).schema)
		wire.Int(c, &(*link).arrivals)
		wire.Int(c, &(*link).until)
	}
}
