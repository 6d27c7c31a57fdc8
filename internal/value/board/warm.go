package board

import (
	"github.com/tiebreakdb/tiebreak/internal/invariants"
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A Warmer brings into the cache what a run of commands on boards will need.
//
// On a large board a command is a chain of cache misses: the name's slot, the name,
// and then in each period the row, its leaf, and the leaf to which it moves. One
// command cannot overlap them, but many can. So each link of the chain is loaded
// for all the commands before the next is for any. It changes no board, and what
// it works out is only a guess. See BenchmarkServed.
type Warmer struct {
	lookups  []lookup
	probes   []probe
	searches []skiplist.Search
	words    table.Words
	base     [2]table.Words // under a window, of the base row before and after a write
	loaded   uint64         // keeps the compiler from dropping the loads
}

// A lookup is a command's search for its member.
type lookup struct {
	board *Board
	names *dict.Dict
	name  []byte
	hash  dict.Hash
	id    dict.ID
	found bool

	ranked bool        // the command needs the row's position, or moves it
	index  table.Index // in which a read needs it
	write  *Write      // nil unless the command is an LB.WRITE
	score  [1]edit     // of a ZADD
	scores bool

	amends  bool // the write is an Amendment of the period amended
	amended periodRef
}

// target returns the rows of one kind to which a write goes.
func (l *lookup) target(kind int) *periodRows {
	switch b := l.board; {
	case l.amends && kind == l.amended.kind:
		return b.rowsOf(l.amended)
	case l.amends:
		return &b.schema.noRows
	case l.write != nil && l.write.HasAt:
		return b.rowsOf(periodRef{kind, b.periodAt(kind, min(l.write.At, period.MaxTime))})
	default:
		return &b.series[kind].rows
	}
}

func (l *lookup) edits() []edit {
	switch {
	case l.write != nil:
		return l.write.edits[:len(l.write.Updates)]
	case l.scores:
		return l.score[:]
	}
	return nil
}

// A probe is a command's work in one index of one period.
type probe struct {
	lookup *lookup
	kind   int
	rows   *table.Rows
	index  table.Index
	list   *skiplist.List // nil unless the command is ranked
	place  skiplist.Place
	found  bool
}

// worthWarming is the number of rows below which a table stays in the cache. Under
// invariants smaller ones are prefetched too, so that the model test comes through here.
const worthWarming = 4096

func worthProbing(rows *table.Rows, x table.Index) bool {
	if invariants.Enabled {
		return rows.Len(x) > 64 // a probe needs a skip list of more than one leaf
	}
	return rows.Len(x) >= worthWarming
}

// add adds a lookup without its hash, and returns it, unless the board is small.
func (w *Warmer) add(b *Board, member []byte, ranked bool) *lookup {
	t := b.memberTable(&b.series[0].rows)
	names := t.Names()
	if names == nil || names.Len() < worthWarming && !invariants.Enabled {
		return nil
	}
	w.lookups = append(w.lookups, lookup{}) // Filled in place: a copy shows in a profile.
	l := &w.lookups[len(w.lookups)-1]
	l.board, l.names, l.name, l.ranked = b, names, member, ranked
	return l
}

// AddRead adds a command that reads a member's row in the first kind of period. Unless
// group is nil, the command ranks the row within its group of that field.
func (w *Warmer) AddRead(b *Board, member, group []byte, ranked bool) {
	l := w.add(b, member, ranked)
	if l == nil {
		return
	}
	l.hash = dict.HashOf(member)
	if group == nil {
		return
	}
	if field := b.schema.def.FieldIndex(group); field >= 0 {
		l.index, _ = b.schema.members.indexOf(&b.schema.def.Fields[field])
	}
}

// AddWrite adds an LB.WRITE.
func (w *Warmer) AddWrite(b *Board, write *Write) {
	l := w.add(b, write.Member, true)
	switch {
	case l == nil:
	case write.prepareInPlace(b.schema):
		l.hash, l.write = write.hash, write
	default:
		l.hash = dict.HashOf(write.Member)
	}
}

// AddAmendment adds an LB.AMEND.
func (w *Warmer) AddAmendment(b *Board, a *Amendment) {
	p, err := b.parsePeriod(a.Period)
	if err != nil || a.Teams {
		return
	}
	n := len(w.lookups)
	w.AddWrite(b, &a.Write)
	if len(w.lookups) > n {
		w.lookups[n].amends, w.lookups[n].amended = true, p
	}
}

// AddScore adds a pair of ZADD.
func (w *Warmer) AddScore(b *Board, p *zset.Pair, flags zset.Flags) {
	if l := w.add(b, p.Member, true); l != nil {
		verb, _ := translate(flags)
		l.hash, l.scores = dict.HashOf(p.Member), b.schema.fillScoreEdit(&l.score[0], verb, p) == nil
	}
}

// Run loads what the commands added since the last call will need.
func (w *Warmer) Run() {
	if len(w.lookups) > 1 {
		w.loaded += w.warmNames() + w.warmRows() + w.warmPlaces() + w.warmGroupStarts() + w.warmDestinations()
	}
	clear(w.lookups)
	clear(w.probes)
	clear(w.searches)
	w.lookups, w.probes, w.searches = w.lookups[:0], w.probes[:0], w.searches[:0]
}

func (w *Warmer) warmNames() (loaded uint64) {
	for i := range w.lookups {
		loaded += w.lookups[i].names.TouchSlot(w.lookups[i].hash)
	}
	for i := range w.lookups {
		l := &w.lookups[i]
		l.id, l.found = l.names.Guess(l.hash)
	}
	for i := range w.lookups {
		if l := &w.lookups[i]; l.found {
			loaded += l.names.TouchRow(l.id)
		}
	}
	return loaded
}

// warmRows makes the probes. A row that holds its name is in the cache already.
func (w *Warmer) warmRows() (loaded uint64) {
	for i := range w.lookups {
		l := &w.lookups[i]
		if l.write == nil && !l.scores {
			w.addProbe(l, 0, &l.board.series[0].rows, l.index)
			continue
		}
		for kind := range l.board.series {
			target := l.target(kind)
			for x := range 1 + len(target.schema.members.Groups) {
				w.addProbe(l, kind, target, table.Index(x))
			}
		}
	}
	for i := range w.probes {
		if p := &w.probes[i]; p.found && !p.lookup.board.schema.named {
			loaded += p.rows.TouchRow(p.lookup.id)
		}
	}
	for i := range w.lookups {
		if l := &w.lookups[i]; l.found {
			loaded += l.names.TouchName(l.id)
		}
	}
	return loaded
}

func (w *Warmer) addProbe(l *lookup, kind int, in *periodRows, x table.Index) {
	// The index and the edits are those of the board's schema, and a final period may have another.
	rows := in.members
	if in.schema != l.board.schema || !worthProbing(rows, x) {
		return
	}
	w.probes = append(w.probes, probe{})
	p := &w.probes[len(w.probes)-1]
	p.lookup, p.kind, p.rows, p.index, p.place, p.found = l, kind, rows, x, skiplist.Nowhere, l.found && rows.Has(l.id)
	if l.ranked {
		p.list = rows.List(x)
	}
}

func (w *Warmer) warmPlaces() (loaded uint64) {
	for i := range w.probes {
		if p := &w.probes[i]; p.found && p.list != nil {
			p.place = p.rows.Place(p.index, p.lookup.id)
		}
	}
	for i := range w.probes {
		if p := &w.probes[i]; p.place != skiplist.Nowhere {
			loaded += p.list.TouchPlace(p.place)
		}
	}
	for i := range w.probes {
		if p := &w.probes[i]; p.place != skiplist.Nowhere {
			loaded += p.list.TouchCounts(p.place)
		}
	}
	return loaded
}

func (w *Warmer) warmDestinations() uint64 {
	for i := range w.probes {
		p := &w.probes[i]
		l := p.lookup
		if l.edits() == nil {
			continue
		}
		// A write's probes of one period follow each other, and All is the first.
		if p.index == table.All {
			w.guessWords(p)
		}
		w.searches = append(w.searches, skiplist.Search{List: p.list, Key: l.board.schema.members.Key(p.index, w.words[:], l.name)})
	}
	return skiplist.TouchSearches(w.searches)
}

// warmGroupStarts loads, for each read within a group, where that group starts.
func (w *Warmer) warmGroupStarts() (loaded uint64) {
	for i := range w.probes {
		if p := &w.probes[i]; p.lookup.index != table.All && p.place != skiplist.Nowhere {
			loaded += p.list.TouchLinks(p.place)
		}
	}
	for i := range w.probes {
		if p := &w.probes[i]; p.lookup.index != table.All && p.place != skiplist.Nowhere {
			word := p.rows.Word(p.lookup.id, p.lookup.board.schema.members.GroupWord(p.index))
			p.place = p.list.Near(p.place, table.GroupKey(word).Low())
		}
	}
	for i := range w.probes {
		if p := &w.probes[i]; p.lookup.index != table.All && p.place != skiplist.Nowhere {
			loaded += p.list.TouchLeaf(p.place)
		}
	}
	return loaded
}

// guessWords makes w.words those that a write will give its row.
func (w *Warmer) guessWords(p *probe) {
	l := p.lookup
	s, words := l.board.schema, l.wordsIn(p.rows, p.found, &w.words)
	if window, ok := s.windowOf(p.kind); ok {
		base := l.board.series[window.base].rows.members
		before := l.wordsIn(base, l.found && base != nil && base.Has(l.id), &w.base[0])
		after := w.base[1][:len(before)]
		copy(after, before)
		l.guessEdits(after)
		s.members.adjust(words, before, after, true)
	} else {
		l.guessEdits(words)
	}
	s.compute(words)
	words[s.members.Arrival] = l.board.arrivals
}

// wordsIn returns the words of the member's row, which are unset unless it is found.
func (l *lookup) wordsIn(rows *table.Rows, found bool, room *table.Words) []int64 {
	if found {
		return rows.Words(l.id, room)
	}
	words := room[:l.board.schema.members.Width]
	for i := range words {
		words[i] = number.Unset
	}
	return words
}

func (l *lookup) guessEdits(words []int64) {
	edits := l.edits()
	for i := range edits {
		if !edits[i].named { // A row seldom changes its group.
			edits[i].apply(words)
		}
	}
}
