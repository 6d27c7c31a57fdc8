package board

import (
	"bytes"
	"crypto/sha256"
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
//
// A write of several rows has several members. Its token's row is under the first,
// and each of the others has a link: a row that is named by a digest, has the same
// request, and holds the token in place of a reply. Its wordReply is unset.
const (
	wordForget = iota
	wordRequest0
	wordRequest1
	wordMember
	wordReply
	rememberedFields

	textMember, textReply = 0, 1
	linkName              = 16 // bytes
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

// stableHash returns a hash of 32 bits that is the same on every node, and in every release.
func stableHash(name []byte) int64 {
	h := fnv.New32a()
	h.Write(name)
	return int64(h.Sum32())
}

// once calls apply and remembers the step's reply, unless the command repeats one.
func (b *Board) once(token []byte, asked request, now int64, step Step, apply func() (bool, error)) (changed bool, err error) {
	steps := []Step{step}
	if repeated, err := b.recall(token, asked, now, steps); repeated || err != nil {
		return false, err
	}
	changed, err = apply()
	if err == nil {
		b.remember(token, asked, now, steps)
	}
	return changed, err
}

// recall reports whether a command repeats one, and if so gives its steps the first replies.
func (b *Board) recall(token []byte, asked request, now int64, steps []Step) (repeated bool, err error) {
	if len(token) == 0 || len(token) > MaxToken {
		return false, fault.Invalid(fmt.Sprintf("an ID token is 1 to %d bytes long, and %s has %d", MaxToken, fault.Quote(token), len(token)))
	}
	t := b.rememberedTable()
	r, ok := t.Lookup(token)
	switch {
	case !ok || t.Word(r, wordForget) <= now:
		return false, nil
	case asked != requestAt(t.Rows, r):
		return false, fault.New(fault.ErrConflict, "ID "+fault.Quote(token)+" has been used for another write")
	}
	return true, wire.Parse([]byte(t.Text(r, textReply)), func(c *wire.Codec) { b.schemaOfRemembered(r).codeReplies(c, steps) })
}

func requestAt(t *table.Rows, r table.Row) request {
	return request{t.Word(r, wordRequest0), t.Word(r, wordRequest1)}
}

func (s *schema) codeReplies(c *wire.Codec, steps []Step) {
	for i, step := range steps {
		s.codeChange(c, step.Change, i+1 < len(steps))
		step.Change.Row.Member = step.Write.Member
	}
}

// remember stores the replies to a command's steps, and a link for each further member.
func (b *Board) remember(token []byte, asked request, now int64, steps []Step) {
	b.forget(now, 2*len(steps)) // more than it adds, so that forgetting keeps up
	var room table.Words
	words := room[:rememberedLayout.Width]
	words[wordForget] = now + 1000*min(b.schema.def.Remember, period.MaxTime)
	words[wordRequest0], words[wordRequest1] = asked[0], asked[1]
	b.putRemembered(token, words, steps[0].Write.Member, wire.Append(nil, func(c *wire.Codec) { b.schema.codeReplies(c, steps) }))
	words[wordReply] = number.Unset
	for _, s := range steps[1:] {
		b.arrivals++
		name := sha256.Sum256(slices.Concat([]byte{byte(len(token))}, token, s.Write.Member))
		b.putRemembered(name[:linkName], words, s.Write.Member, token)
	}
}

func (b *Board) putRemembered(name []byte, words []int64, member, reply []byte) {
	t, m := b.editRemembered(), table.Named(name)
	if stale, ok := t.Find(&m); ok {
		t.Delete(stale)
	}
	words[rememberedLayout.Arrival], words[rememberedLayout.GroupWord(byMember)] = b.arrivals, stableHash(member)
	r := t.Insert(&m, words, true)
	t.SetText(r, textMember, string(member))
	t.SetText(r, textReply, string(reply))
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
		b.remembered, b.former = nil, nil
	}
	return n
}

// Remembers reports whether any write of the member is still stored.
func (b *Board) Remembers(member []byte) bool { return len(b.tokensOf(member)) > 0 }

// forgetWritesOf reports whether any of them could still have been recalled.
func (b *Board) forgetWritesOf(member []byte, now int64) (live bool) {
	for _, name := range b.tokensOf(member) {
		t := b.editRemembered()
		r, ok := t.Lookup(name)
		if ok && t.Word(r, wordReply) == number.Unset {
			// The link's token may have been forgotten, and used for another write since.
			token, asked := t.Text(r, textReply), requestAt(t.Rows, r)
			t.Delete(r)
			r, ok = t.Lookup([]byte(token))
			ok = ok && requestAt(t.Rows, r) == asked
		}
		if ok {
			live = live || t.Word(r, wordForget) > now
			t.Delete(r)
		}
	}
	return live
}

// tokensOf returns the names of a member's remembered writes, and of its links.
func (b *Board) tokensOf(member []byte) (tokens [][]byte) {
	if b.remembered == nil {
		return nil
	}
	t, hash := b.rememberedTable(), stableHash(member)
	from := t.GroupStart(byMember, hash)
	rows := make([]table.Row, t.GroupEnd(byMember, hash)-from)
	t.Fill(byMember, rows, from)
	for _, r := range rows {
		if t.Text(r, textMember) == string(member) {
			tokens = append(tokens, bytes.Clone(t.Name(r, nil)))
		}
	}
	return tokens
}
