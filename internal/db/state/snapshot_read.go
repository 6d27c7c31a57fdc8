package state

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A SnapshotSpace is one space of a Snapshot. Its methods answer as those of the Space
// did, and need no lock. They wait for the Build of a key that had one.
type SnapshotSpace struct {
	snap  *Snapshot
	index int
}

// Space returns space i, which may be read until Thaw.
func (snap *Snapshot) Space(i int) SnapshotSpace { return SnapshotSpace{snap, i} }

func (sp SnapshotSpace) value(name []byte) Value {
	keys := &sp.snap.keys[sp.index]
	id, found := keys.Find(name)
	if !found {
		return nil
	}
	if b, ok := keys.Value(id).(*Build); ok {
		b.Run()
	}
	if stored, live := sp.snap.entry(keys, id); live {
		return stored.value
	}
	return nil
}

// Board is Space.Board.
func (sp SnapshotSpace) Board(name []byte) (*board.Board, error) {
	v, t := sp.value(name), sp.snap.templates[sp.index].For(name)
	if v != nil || t == nil {
		return asBoard(v)
	}
	zone := slices.IndexFunc(sp.snap.zones, func(z *period.Zone) bool { return z.Name() == t.Definition.Zone })
	return board.New(t.Definition, sp.snap.zones[zone], sp.snap.now), nil
}

// Sorted is Space.Sorted.
func (sp SnapshotSpace) Sorted(name []byte) (zset.Reader, error) {
	return AsSorted(sp.value(name), zset.ByRank)
}
