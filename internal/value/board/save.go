package board

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// The tags of a saved board's options.
const (
	tagFinalFloor   = 1
	tagReach        = 2
	tagRounds       = 3
	tagFormerSchema = 9 // it may repeat
)

// The tags of a closed period's options.
const (
	tagOwnDefinition = 1
	tagReorderings   = 2
)

// Save writes the board, which may be frozen:
//
//	definition, number of writes
//	a list of the names of teams and TEXT groups; each is saved as its place in this list
//	a list of marks: (member, hidden, team)
//	options: see codeHistory and codeFormerSchemas
//	the table of remembered writes
//	the table of profiles, if the definition has any
//	for each kind of period, but windows, which Load makes from the others:
//	    the numbers of the oldest and the open period, whether that is idle
//	    after CLOSES, that period's options
//	    the open table of members, and its extras
//	    a list of closed spans: (first, last, idle, options, members, extras)
//
// A period's extras are its table of teams and its leagues, if its definition has them.
// The rules of its zone are not among it. Nor is the roster of members, which
// Load makes from the rows and the marks.
//
// At wire.Level1 there are no options, a span is saved as idle only if it follows
// the span that it was carried from, and then its members are left out.
func (b *Board) Save(e *wire.Encoder) {
	boarddef.Code(e.Codec(), &b.schema.def)
	e.Int(b.arrivals)
	groups := b.groups.Save(e)
	b.saveMarks(e, groups)
	b.codeHistory(e.Codec())
	b.codeFormerSchemas(e.Codec())
	e.Codec().EndOptions()
	new(b.rememberedTable()).Save(e, false, nil)
	if b.schema.profiles != nil {
		new(b.profileTable()).Save(e, false, groups)
	}
	for i := range b.series {
		if b.isWindow(i) {
			continue
		}
		s := &b.series[i]
		e.Int(s.first)
		e.Int(s.open)
		e.Bool(s.rows.idle)
		if b.phase == over {
			b.codeClosed(e.Codec(), &s.rows)
		}
		new(b.memberTable(&s.rows)).Save(e, b.phase == over, groups)
		b.saveExtras(e, &s.rows, b.phase == over)
		e.Len(len(s.closed.Items))
		for j := range s.closed.Items {
			b.saveSpan(e, s.closed.Items, j, groups)
		}
	}
}

func (b *Board) saveMarks(e *wire.Encoder, groups table.Saved) {
	marked := 0
	for n := range b.members.Numbers {
		if b.markOf(n) != noMark {
			marked++
		}
	}
	e.Len(marked)
	for n := range b.members.Numbers {
		if m := b.markOf(n); m != noMark {
			e.Bytes(b.members.Name(n, nil))
			e.Bool(m.hidden)
			e.Int(groups.Word(m.team))
		}
	}
}

func (b *Board) saveSpan(e *wire.Encoder, spans []span, i int, groups table.Saved) {
	s := &spans[i]
	idle, first := s.idle, e.Level() < wire.Level2
	if first {
		idle = idle && i > 0 && spans[i-1].last == s.first-1 && !spans[i-1].idle
	}
	e.Int(s.first)
	e.Int(s.last)
	e.Bool(idle)
	b.codeClosed(e.Codec(), &s.periodRows)
	if !first || !idle {
		new(b.memberTable(&s.periodRows)).Save(e, true, groups)
	}
	b.saveExtras(e, &s.periodRows, true)
}

// codeClosed codes the options of a closed period. For decoding, p must have the board's schema.
func (b *Board) codeClosed(c *wire.Codec, p *periodRows) {
	if c.Option(tagOwnDefinition, p.schema != b.schema && !p.schema.def.Equal(b.schema.def)) {
		codeSchema(c, &p.schema)
	}
	if c.Option(tagReorderings, p.reorderings != 0) {
		wire.Int(c, &p.reorderings)
	}
	c.EndOptions()
}

// codeSchema codes a schema as its definition. If decoding fails, *s stays as it was.
func codeSchema(c *wire.Codec, s **schema) {
	if !c.Decoding() {
		boarddef.Code(c, &(*s).def)
		return
	}
	var d *boarddef.Definition
	boarddef.Code(c, &d)
	if d != nil {
		*s = schemaOf(d)
	}
}

func (b *Board) saveExtras(e *wire.Encoder, p *periodRows, closed bool) {
	if p.schema.teams != nil {
		new(b.teamTable(p)).Save(e, closed, nil)
	}
	if p.schema.league >= 0 {
		p.leagues.save(e)
	}
}
