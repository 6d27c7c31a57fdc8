package state

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/olddict"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A Hint names the row that a command is about to use, so that the rows of a
// whole batch can be fetched from memory together.
type Hint struct {
	Key, Member []byte
	// Ranked says that the command needs the row's position, or moves it.
	Ranked bool
}

// A Mover is a write that can tell where in an index it will put its row.
type Mover interface {
	// Destination returns the row's key afterwards, from its words now, which
	// are nil if there is no row. It is a guess, and has no effect on the data.
	Destination(v Value, words []int64) (key uint64, ok bool)
}

// A ScoreWriter is a Mover that writes the scores of members.
type ScoreWriter interface {
	// FirstPair is called only if the write has a Hint.
	FirstPair() (*zset.Pair, zset.Flags)
}

// A Warmer brings into the cache what a run of commands will need.
//
// On a large ranking a command is a chain of cache misses: the name's slot,
// then its row, its leaf, and the leaf to which it moves. One command cannot
// overlap them, but many can. So each link of the chain is loaded for all the
// commands before the next is for any. See BenchmarkServed.
type Warmer struct {
	probes   []probe
	searches []skiplist.Search // of the probes that are moving
	sets     zset.Warmer
	space    *Space
	key      []byte
	value    Value
	loaded   uint64 // keeps the compiler from dropping the loads
}

type probe struct {
	rows  *dict.Dict
	list  *skiplist.List // nil unless the command is ranked
	value Value
	mover Mover
	hash  dict.Hash
	id    dict.ID
	place skiplist.Place

	found, moving bool
}

// worthWarming is the number of rows below which a ranking stays in the cache.
const worthWarming = 4096

// Add adds a command. mover may be nil.
func (w *Warmer) Add(space *Space, hint *Hint, mover Mover) {
	if space != w.space || string(hint.Key) != string(w.key) {
		w.space, w.key, w.value = space, hint.Key, space.value(hint.Key)
	}
	switch v := w.value.(type) {
	case *zset.Set:
		if write, ok := mover.(ScoreWriter); ok {
			pair, flags := write.FirstPair()
			w.sets.AddWrite(v, pair, flags)
		} else {
			w.sets.Add(v, hint.Member, hint.Ranked)
		}
	case *board.Board:
		kinds := 1
		if mover != nil {
			kinds = len(v.Definition().Periods)
		}
		for kind := range kinds {
			rows, list := v.Parts(kind)
			w.add(rows, list, hint, mover)
		}
	}
}

func (w *Warmer) add(rows *dict.Dict, list *skiplist.List, hint *Hint, mover Mover) {
	if rows == nil || list.Len() < worthWarming {
		return
	}
	if !hint.Ranked {
		list = nil
	}
	w.probes = append(w.probes, probe{}) // Filled in place: a copy shows in a profile.
	p := &w.probes[len(w.probes)-1]
	p.rows, p.list, p.value, p.mover, p.hash = rows, list, w.value, mover, dict.HashOf(hint.Member)
}

// Run loads what the commands added since the last call will need.
func (w *Warmer) Run() {
	w.sets.Run()
	if len(w.probes) > 1 {
		w.loaded += warmRows(w.probes) + warmPlaces(w.probes) + w.warmDestinations()
	}
	clear(w.probes)
	clear(w.searches)
	w.probes, w.searches, w.space, w.key, w.value = w.probes[:0], w.searches[:0], nil, nil, nil
}

func warmRows(probes []probe) (loaded uint64) {
	for i := range probes {
		loaded += probes[i].rows.TouchSlot(probes[i].hash)
	}
	for i := range probes {
		p := &probes[i]
		p.id, p.found = p.rows.Guess(p.hash)
	}
	for i := range probes {
		if p := &probes[i]; p.found {
			loaded += p.rows.TouchRow(p.id)
		}
	}
	return loaded
}

func warmPlaces(probes []probe) (loaded uint64) {
	for i := range probes {
		p := &probes[i]
		p.place = skiplist.Nowhere
		if p.found {
			loaded += p.rows.TouchName(p.id)
			if p.list != nil {
				p.place = skiplist.Place(p.rows.Tag(p.id))
			}
		}
	}
	for i := range probes {
		if p := &probes[i]; p.place != skiplist.Nowhere {
			loaded += p.list.TouchPlace(p.place)
		}
	}
	for i := range probes {
		if p := &probes[i]; p.place != skiplist.Nowhere {
			loaded += p.list.TouchCounts(p.place)
		}
	}
	return loaded
}

func (w *Warmer) warmDestinations() uint64 {
	for i := range w.probes {
		p := &w.probes[i]
		if p.list == nil || p.mover == nil {
			continue
		}
		var words []int64
		if p.found {
			words = p.rows.Words(p.id)
		}
		var key uint64
		key, p.moving = p.mover.Destination(p.value, words)
		if p.moving {
			w.searches = append(w.searches, skiplist.Search{List: p.list, Key: key})
		}
	}
	return skiplist.TouchSearches(w.searches)
}
