package board

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/sortkey"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Remembered writes are a table like any other: a row for each token, ranked
// by when it is forgotten. Rows are also grouped by a hash of their member,
// which is how erasing finds a member's writes.
const (
	wordForget = iota
	wordRequest0
	wordRequest1
	wordMember
	wordReply
	rememberedFields

	textMember, textReply = 0, 1
)

var rememberedLayout = table.NewLayout(table.Shape{
	Fields: rememberedFields,
	Texts:  []int{textMember: wordMember, textReply: wordReply},
	Terms:  sortkey.Order{{Word: wordForget}},
	Groups: []table.Group{{Word: table.OwnWord}},
})

const byMember table.Index = 1

func (b *Board) rememberedTable() table.Table { return table.Table{Rows: b.remembered} }

func (b *Board) editRemembered() table.Table {
	if b.remembered == nil {
		b.remembered = table.NewNamed(rememberedLayout, b.epochs)
	}
	b.remembered = b.remembered.Own()
	return b.rememberedTable()
}

// A request is a digest of what a write asks for, however it is spelled.
type request [2]int64

// newRequest sorts edits, whose order has no meaning.
func newRequest(w *Write, edits []edit) request {
	slices.SortFunc(edits, func(a, b edit) int { return int(a.field) - int(b.field) })
	sum := sha256.Sum256(wire.Append(make([]byte, 0, 64), func(c *wire.Codec) {
		c.Bytes(&w.Member)
		wire.Int(c, &w.If)
		c.Bool(&w.WithRow)
		wire.List(c, &edits, func(c *wire.Codec, e *edit) {
			wire.Int(c, &e.field)
			wire.Int(c, &e.verb)
			wire.Int(c, &e.word)
			var text []byte
			if e.kind == number.Text {
				text = w.Updates[e.update].Value
			}
			c.Bytes(&text)
		})
	}))
	return request{int64(binary.LittleEndian.Uint64(sum[:])), int64(binary.LittleEndian.Uint64(sum[8:]))}
}

// stableHash returns a hash of 32 bits that is the same on every node, and in every release.
func stableHash(name []byte) int64 {
	h := fnv.New32a()
	h.Write(name)
	return int64(h.Sum32())
}

func (b *Board) codeChange(c *wire.Codec, change *Change) {
	c.Bool(&change.Changed)
	wire.Int(c, &change.Before)
	wire.Int(c, &change.Rank)
	c.Bool(&change.HasRow)
	if change.HasRow {
		row := &change.Row
		wire.List(c, &row.words, wire.Int[int64])
		wire.List(c, &row.texts, (*wire.Codec).String)
		c.Check(len(row.words) == b.schema.members.Fields && len(row.texts) == len(b.schema.members.Texts), "a remembered row has other fields")
	}
}

// recall reports whether w repeats a write, and if so gives c the first reply.
func (b *Board) recall(w *Write, asked request, now int64, c *Change) (repeated bool, err error) {
	if len(w.Token) == 0 || len(w.Token) > MaxToken {
		return false, fault.Invalid(fmt.Sprintf("an ID token is 1 to %d bytes long, and %s has %d", MaxToken, fault.Quote(w.Token), len(w.Token)))
	}
	t := b.rememberedTable()
	r, ok := t.Lookup(w.Token)
	if !ok {
		return false, nil
	}
	var room table.Words
	switch words := t.Words(r, &room); {
	case words[wordForget] <= now:
		return false, nil
	case asked != request{words[wordRequest0], words[wordRequest1]}:
		return false, fault.New(fault.ErrConflict, "ID "+fault.Quote(w.Token)+" has been used for another write")
	}
	c.Row.schema, c.Row.Member = b.schema.members, w.Member
	err = wire.Parse([]byte(t.Text(r, textReply)), func(codec *wire.Codec) { b.codeChange(codec, c) })
	c.Row.Rank = c.Rank
	return true, err
}

func (b *Board) remember(w *Write, asked request, now int64, c *Change) {
	b.forget(now, 2) // more than it adds, so that forgetting keeps up
	t, token := b.editRemembered(), table.Named(w.Token)
	if stale, ok := t.Find(&token); ok {
		t.Delete(stale)
	}
	var room table.Words
	words := room[:rememberedLayout.Width]
	words[wordForget] = now + 1000*min(b.schema.def.Remember, period.MaxTime)
	words[wordRequest0], words[wordRequest1] = asked[0], asked[1]
	words[rememberedLayout.Arrival], words[rememberedLayout.GroupWord(byMember)] = b.arrivals, stableHash(w.Member)
	r := t.Insert(&token, words, true)
	t.SetText(r, textMember, string(w.Member))
	t.SetText(r, textReply, string(wire.Append(nil, func(codec *wire.Codec) { b.codeChange(codec, c) })))
}

// nextForget returns when a remembered write can next be freed, or math.MaxInt64.
func (b *Board) nextForget() int64 {
	if b.remembered.Len(table.All) == 0 {
		return math.MaxInt64
	}
	return b.remembered.Word(b.remembered.At(table.All, 0), wordForget)
}

// forget frees up to limit remembered writes whose time is up, and returns how
// many. Those that it leaves are not recalled either.
func (b *Board) forget(now int64, limit int) (n int) {
	for ; n < limit && b.nextForget() <= now; n++ {
		t := b.editRemembered()
		t.Delete(t.At(table.All, 0))
	}
	if b.remembered.Size() == 0 {
		b.remembered = nil
	}
	return n
}

// Remembers reports whether any write of the member is still stored.
func (b *Board) Remembers(member []byte) bool { return len(b.tokensOf(member)) > 0 }

// forgetWritesOf reports whether any of them could still have been recalled.
func (b *Board) forgetWritesOf(member []byte, now int64) (live bool) {
	for _, token := range b.tokensOf(member) {
		t := b.editRemembered()
		r, _ := t.Lookup(token)
		live = live || t.Word(r, wordForget) > now
		t.Delete(r)
	}
	return live
}

func (b *Board) tokensOf(member []byte) (tokens [][]byte) {
	if b.remembered == nil {
		return nil
	}
	var words table.Words
	words[rememberedLayout.GroupWord(byMember)] = stableHash(member)
	t := b.rememberedTable()
	from := t.Seek(byMember, table.Probe{Words: words[:]})
	rows := make([]table.Row, t.Seek(byMember, table.Probe{Words: words[:], After: true})-from)
	t.Fill(byMember, rows, from)
	for _, r := range rows {
		if t.Text(r, textMember) == string(member) {
			tokens = append(tokens, bytes.Clone(t.Name(r, nil)))
		}
	}
	return tokens
}
