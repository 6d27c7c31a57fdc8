package zset

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// A Warmer brings into the cache what a run of commands will need of their sets.
//
// On a large set a command is a chain of cache misses: the name's slot, then its
// row, its leaf, and the leaf to which it moves. One command cannot overlap
// them, but many can. So each link of the chain is loaded for all the commands
// before the next is for any. See BenchmarkServed.
type Warmer struct {
	probes   []probe
	searches []skiplist.Search // of the probes that write
	loaded   uint64            // keeps the compiler from dropping the loads
}

type probe struct {
	set   *indexed
	write *Pair // nil for a read
	hash  dict.Hash
	id    dict.ID
	place skiplist.Place

	found, ranked, increments bool
}

// worthWarming is the number of members below which a set stays in the cache.
const worthWarming = 4096

// Add adds a command that looks a member up. ranked says that it needs the
// member's position too, or removes it.
func (w *Warmer) Add(s *Set, member []byte, ranked bool) {
	if p := w.add(s, member); p != nil {
		p.ranked = ranked
	}
}

// AddWrite adds a command that writes a score.
func (w *Warmer) AddWrite(s *Set, pair *Pair, flags Flags) {
	if p := w.add(s, pair.Member); p != nil {
		p.write, p.ranked, p.increments = pair, true, flags&Increment != 0
	}
}

func (w *Warmer) add(s *Set, member []byte) *probe {
	if s.Len() < worthWarming {
		return nil
	}
	w.probes = append(w.probes, probe{}) // Filled in place: a copy shows in a profile.
	p := &w.probes[len(w.probes)-1]
	p.set, p.hash = s.large, dict.HashOf(member)
	return p
}

// Run loads what the commands added since the last call will need.
func (w *Warmer) Run() {
	if len(w.probes) > 1 {
		w.loaded += warmRows(w.probes) + warmPlaces(w.probes) + w.warmDestinations()
	}
	clear(w.probes)
	clear(w.searches)
	w.probes, w.searches = w.probes[:0], w.searches[:0]
}

func warmRows(probes []probe) (loaded uint64) {
	for i := range probes {
		loaded += probes[i].set.rows.TouchSlot(probes[i].hash)
	}
	for i := range probes {
		p := &probes[i]
		p.id, p.found = p.set.rows.Guess(p.hash)
	}
	for i := range probes {
		if p := &probes[i]; p.found {
			loaded += p.set.rows.TouchRow(p.id)
		}
	}
	return loaded
}

func warmPlaces(probes []probe) (loaded uint64) {
	for i := range probes {
		p := &probes[i]
		p.place = skiplist.Nowhere
		if p.found {
			loaded += p.set.rows.TouchName(p.id)
			if p.ranked {
				p.place = p.set.place(p.id)
			}
		}
	}
	for i := range probes {
		if p := &probes[i]; p.place != skiplist.Nowhere {
			loaded += p.set.list.TouchPlace(p.place)
		}
	}
	for i := range probes {
		if p := &probes[i]; p.place != skiplist.Nowhere {
			loaded += p.set.list.TouchCounts(p.place)
		}
	}
	return loaded
}

func (w *Warmer) warmDestinations() uint64 {
	for i := range w.probes {
		p := &w.probes[i]
		if p.write == nil {
			continue
		}
		score := p.write.Score
		if p.increments && p.found {
			score += p.set.score(p.id)
		}
		w.searches = append(w.searches, skiplist.Search{List: &p.set.list, Key: p.set.key(p.write.Member, score)})
	}
	return skiplist.TouchSearches(w.searches)
}
