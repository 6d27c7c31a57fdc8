package op

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A Grower is an Op that can add memory in proportion to the data that it reads,
// however short its arguments are. It is judged against the memory limit before
// it is logged, since a logged operation must be applied at every later start.
type Grower interface {
	// Forecast tells f what Apply would add. It only reads, and takes little time.
	Forecast(f *Forecast, space *state.Space)
}

// A Forecast estimates the memory that a run of operations would add, without
// applying them. It follows the sizes of the keys that they change, so that a
// copy of a copy is counted too. The zero value is ready for use.
type Forecast struct {
	// Peak is the most bytes that have been added at any point.
	Peak int64

	added   int64
	sizes   map[forecastKey]int64
	scratch []byte
}

type forecastKey struct {
	space int
	name  string
}

// Add takes the next operation into account.
func (f *Forecast) Add(o Op, space *state.Space) {
	switch o := o.(type) {
	case Grower:
		o.Forecast(f, space)
	case *Delete:
		for _, name := range o.Keys {
			f.put(space, name, 0)
		}
	case *Set, *MSet:
		f.addArguments(o, space, 1)
	default:
		const rowOverArguments = 4
		f.addArguments(o, space, rowOverArguments)
	}
}

// addArguments lets the keys of an ordinary write grow by a multiple of its
// length. That counts only once they are copied: the write itself is judged by
// the memory in use, and its arguments are part of that already.
func (f *Forecast) addArguments(o Op, space *state.Space, factor int) {
	f.scratch = wire.Append(f.scratch[:0], o.Code)
	keys := o.Summary().Keys
	for _, name := range keys {
		f.note(space, name, f.size(space, name)+int64(factor*len(f.scratch)/len(keys)))
	}
}

// size returns the bytes that a key's value will take after the operations so far.
func (f *Forecast) size(space *state.Space, name []byte) int64 {
	if size, changed := f.sizes[forecastKey{space.Index(), string(name)}]; changed {
		return size
	}
	if key := space.Find(name); key.Exists() {
		return int64(key.Value().Memory())
	}
	return 0
}

// changed reports whether the operations so far change any of the keys.
func (f *Forecast) changed(space *state.Space, names ...[]byte) bool {
	for _, name := range names {
		if _, changed := f.sizes[forecastKey{space.Index(), string(name)}]; changed {
			return true
		}
	}
	return false
}

func (f *Forecast) note(space *state.Space, name []byte, size int64) {
	if f.sizes == nil {
		f.sizes = map[forecastKey]int64{}
	}
	const most = 1 << 40 // keeps a chain of doublings from overflowing
	f.sizes[forecastKey{space.Index(), string(name)}] = min(size, most)
}

// put replaces a key's value with one of the given size.
func (f *Forecast) put(space *state.Space, name []byte, size int64) {
	f.added += size - f.size(space, name)
	f.Peak = max(f.Peak, f.added)
	f.note(space, name, size)
}

// Forecast implements Grower.
func (o *Copy) Forecast(f *Forecast, space *state.Space) {
	to := o.toSpace(space)
	switch size := f.size(space, o.From); {
	case size == 0 || !o.Replace && f.size(to, o.To) > 0 && !f.changed(to, o.To):
	case f.adopts(space, o.From, to, o.To):
		f.putSet(to, o.To, size, false)
	default:
		f.put(to, o.To, size)
	}
}

// Forecast implements Grower. Only adoption adds memory.
func (o *Rename) Forecast(f *Forecast, space *state.Space) { f.move(space, o.From, space, o.To) }

// Forecast implements Grower. Only adoption adds memory.
func (o *Move) Forecast(f *Forecast, space *state.Space) {
	f.move(space, o.Key, space.State().Space(o.ToSpace), o.Key)
}

// Forecast implements Grower.
func (o *ZRangeStore) Forecast(f *Forecast, space *state.Space) {
	size := f.size(space, o.From)
	if set, err := space.Sorted(o.From); err == nil && set.Len() > 0 && !f.changed(space, o.From) {
		size = size * int64(rowsInRange(space, o.From, &o.Query)) / int64(set.Len())
	}
	f.putSet(space, o.To, size, true)
}

// Forecast implements Grower.
func (o *ZCombine) Forecast(f *Forecast, space *state.Space) {
	inputs, err := space.Inputs(o.Formula.Keys)
	if err == nil && !f.changed(space, o.Formula.Keys...) {
		f.putSet(space, o.To, o.Formula.Memory(inputs), true)
		return
	}
	var sum int64
	for _, name := range o.Formula.Keys {
		sum += f.size(space, name)
	}
	f.putSet(space, o.To, sum, true)
}

// Forecast implements Grower.
func (o *CreateBoard) Forecast(f *Forecast, space *state.Space) {
	set, err := state.Read[*zset.Set](space, o.Key)
	if !o.Adopt || err != nil {
		return
	}
	f.put(space, o.Key, adoptedSize(o.Definition, f.size(space, o.Key), int64(set.Len())))
}

// Forecast implements Grower. A dump says how large its board is. If that cannot be
// read yet, the board is taken to have the most groups, and the shortest names and values.
func (o *RestoreBoard) Forecast(f *Forecast, space *state.Space) {
	const mostOverDump = 16
	dump := f.size(space, o.Hash)
	size := mostOverDump * dump
	if stated, ok := o.dumpedMemory(space); ok && !f.changed(space, o.Hash) {
		size = min(max(stated, dump), 1<<40)
	}
	f.put(space, o.Key, size)
	f.put(space, o.Hash, 0)
}
