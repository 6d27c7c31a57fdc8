package state

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// MaxTemplates is the most templates that a Space has.
const MaxTemplates = 1024

// A Template is the definition for the keys that start with a prefix. It never changes.
type Template struct {
	Prefix     string
	Definition *boarddef.Definition
}

// Templates is a list in the order of the prefixes. It is replaced and never changed,
// so snapshots and long reads share it.
type Templates []*Template

func (ts Templates) search(prefix []byte) (index int, found bool) {
	return slices.BinarySearchFunc(ts, string(prefix), func(t *Template, prefix string) int { return strings.Compare(t.Prefix, prefix) })
}

// For returns the template with the longest prefix of a key's name, or nil.
func (ts Templates) For(name []byte) *Template {
	for len(ts) > 0 {
		i, found := ts.search(name)
		if found {
			return ts[i]
		}
		if i == 0 {
			break
		}
		// Any prefix of the name is also a prefix of the template that sorts just before it.
		before, shared := ts[i-1].Prefix, 0
		for shared < len(before) && before[shared] == name[shared] {
			shared++
		}
		ts, name = ts[:i], name[:shared]
	}
	return nil
}

// With returns the list that has t in place of any template with the same prefix.
func (ts Templates) With(t *Template) (Templates, error) {
	others := ts.Without([]byte(t.Prefix))
	if len(others) >= MaxTemplates {
		return nil, fault.Invalid(fmt.Sprintf("a database has at most %d templates: delete one first", MaxTemplates))
	}
	i, _ := others.search([]byte(t.Prefix))
	return slices.Concat(others[:i], Templates{t}, others[i:]), nil
}

// Without returns the list that has no template with the given prefix.
func (ts Templates) Without(prefix []byte) Templates {
	if i, found := ts.search(prefix); found {
		return slices.Concat(ts[:i], ts[i+1:])
	}
	return ts
}

// discard reports whether a key that is left with v must be deleted: v is a ZSET board
// that holds nothing, and that the key's template would make again.
func (ts Templates) discard(name []byte, v Value) bool {
	b, ok := v.(*board.Board)
	if !ok || !b.Definition().ZSet || !b.Vacant() {
		return false
	}
	t := ts.For(name)
	return t != nil && t.Definition.Equal(b.Definition())
}

// Templates returns the Space's templates.
func (sp *Space) Templates() Templates { return sp.templates }

// SetTemplates replaces the Space's templates. The State must have the rules of their zones.
func (sp *Space) SetTemplates(ts Templates) {
	sp.templates, sp.templatesEnd = ts, 0
	sp.noteTemplatesEnd()
}

// NewBoard returns the empty board that the template for a key's name defines, or nil.
// It is under no key.
func (sp *Space) NewBoard(name []byte) *board.Board {
	if t := sp.templates.For(name); t != nil {
		return sp.newBoard(t)
	}
	return nil
}

func (sp *Space) newBoard(t *Template) *board.Board {
	return board.New(t.Definition, sp.state.zones[t.Definition.Zone], sp.state.now)
}

// noteTemplatesEnd makes the State due when a period of a template ends. A read of a
// missing key shows those periods, and only a deadline has a read move the State's time.
func (sp *Space) noteTemplatesEnd() {
	if sp.templatesEnd <= sp.state.now {
		sp.templatesEnd = Never
		for _, t := range sp.templates {
			sp.templatesEnd = min(sp.templatesEnd, sp.newBoard(t).NextEnd())
		}
	}
	sp.state.due = min(sp.state.due, sp.templatesEnd)
}

// code encodes or decodes the list, which the first level does not have.
func (ts *Templates) code(c *wire.Codec) {
	if c.Level() < wire.Level2 {
		return
	}
	wire.List(c, (*[]*Template)(ts), func(c *wire.Codec, t **Template) {
		if c.Decoding() {
			*t = new(Template)
		}
		c.String(&(*t).Prefix)
		boarddef.Code(c, &(*t).Definition)
	})
}

func (sp *Space) loadTemplates(d *wire.Decoder) {
	var ts Templates
	ts.code(d.Codec())
	for i, t := range ts {
		if d.Err() == nil && (sp.state.zones[t.Definition.Zone] == nil || i > 0 && ts[i-1].Prefix >= t.Prefix) {
			d.Fail("a template is out of order, or its zone is missing")
		}
	}
	if d.Err() == nil {
		sp.SetTemplates(ts)
	}
}
