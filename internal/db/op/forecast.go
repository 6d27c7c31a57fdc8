package op

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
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
// applying them. It follows the keys and the templates that they change, so that a
// copy of a copy is counted too. The zero value is ready for use.
type Forecast struct {
	// Peak is the most bytes that Growers have added at any point.
	Peak int64
	// Written is the bytes that the other writes add to boards, if all their rows are new.
	// A definition can make that hundreds of times their length.
	Written int64

	added     int64
	values    map[forecastKey]forecastValue
	templates map[int]state.Templates // by space
	flushed   bool
	scratch   []byte
}

type forecastKey struct {
	space int
	name  string
}

// A forecastValue is what a key will hold. It has no bytes if the key will be missing.
type forecastValue struct {
	bytes      int64
	open       int64                // of those bytes, what CARRY would copy
	definition *boarddef.Definition // nil unless it is known to be a board
}

// members returns how many members v may have.
func (v forecastValue) members() int64 {
	const leastMemberBytes = 32
	return v.bytes / leastMemberBytes
}

func (v forecastValue) plus(bytes int64) forecastValue {
	return forecastValue{v.bytes + bytes, v.open + bytes, v.definition}
}

// RowsWritten returns how many rows o names, if it may write them to boards.
func RowsWritten(o Op) int {
	if writer, ok := o.(interface{ rowsWritten() int }); ok { // o may embed its operation
		return writer.rowsWritten()
	}
	return 0
}

func (*WriteRow) rowsWritten() int    { return 1 }
func (o *WriteRows) rowsWritten() int { return len(o.Rows) }
func (o *ZAdd) rowsWritten() int      { return len(o.Pairs) }

// Add takes the next operation into account.
func (f *Forecast) Add(o Op, space *state.Space) {
	switch o := o.(type) {
	case Grower:
		o.Forecast(f, space)
	case *Delete:
		for _, name := range o.Keys {
			f.put(space, name, forecastValue{})
		}
	case *Flush:
		f.flushed = true
	case *DeleteTemplate:
		f.setTemplates(space, f.templatesOf(space).Without(o.Prefix))
	case *Set, *MSet:
		f.addArguments(o, space, 1)
	default:
		const rowOverArguments = 4
		if rows := RowsWritten(o); rows > 0 {
			keys := o.Summary().Keys
			for _, name := range keys {
				f.addRows(space, name, int64(rows/len(keys)))
			}
		}
		f.addArguments(o, space, rowOverArguments)
	}
}

// addRows adds rows to a key, if it is a board or its template makes it one.
func (f *Forecast) addRows(space *state.Space, name []byte, rows int64) {
	v, bytes := f.value(space, name), int64(0)
	if d := f.templateFor(space, name); v.bytes == 0 && d != nil {
		v.definition, bytes = d, board.LeastMemory(d)
	}
	if v.definition != nil {
		bytes += rows * board.MemberMemory(v.definition)
		f.Written += bytes
		f.note(space, name, v.plus(bytes))
	}
}

// addArguments lets the keys of an ordinary write grow by a multiple of its
// length. That counts only once they are copied: the write itself is judged by
// the memory in use, and its arguments are part of that already.
func (f *Forecast) addArguments(o Op, space *state.Space, factor int) {
	f.scratch = wire.Append(f.scratch[:0], o.Code)
	keys := o.Summary().Keys
	for _, name := range keys {
		f.note(space, name, f.value(space, name).plus(int64(factor*len(f.scratch)/len(keys))))
	}
}

// value returns what a key will hold after the operations so far.
func (f *Forecast) value(space *state.Space, name []byte) forecastValue {
	if v, changed := f.values[forecastKey{space.Index(), string(name)}]; changed {
		return v
	}
	switch v := new(space.Find(name)).Value().(type) {
	case nil:
		return forecastValue{}
	case *board.Board:
		return forecastValue{int64(v.Memory()), v.OpenMemory(), v.Definition()}
	default:
		return forecastValue{bytes: int64(v.Memory())}
	}
}

func (f *Forecast) size(space *state.Space, name []byte) int64 { return f.value(space, name).bytes }

// changed reports whether the operations so far may change any of the keys.
func (f *Forecast) changed(space *state.Space, names ...[]byte) bool {
	for _, name := range names {
		if _, changed := f.values[forecastKey{space.Index(), string(name)}]; changed {
			return true
		}
	}
	return f.flushed
}

func (f *Forecast) note(space *state.Space, name []byte, v forecastValue) {
	if f.values == nil {
		f.values = map[forecastKey]forecastValue{}
	}
	v.bytes, v.open = min(v.bytes, mostBytes), min(v.open, mostBytes)
	f.values[forecastKey{space.Index(), string(name)}] = v
}

// mostBytes keeps a chain of doublings from overflowing.
const mostBytes = 1 << 40

// put replaces a key's value.
func (f *Forecast) put(space *state.Space, name []byte, v forecastValue) {
	f.added += min(v.bytes, mostBytes) - f.size(space, name)
	f.Peak = max(f.Peak, f.added)
	f.note(space, name, v)
}

func (f *Forecast) templatesOf(space *state.Space) state.Templates {
	if templates, changed := f.templates[space.Index()]; changed {
		return templates
	}
	return space.Templates()
}

func (f *Forecast) setTemplates(space *state.Space, templates state.Templates) {
	if f.templates == nil {
		f.templates = map[int]state.Templates{}
	}
	f.templates[space.Index()] = templates
}

// templateFor returns the definition of a key's template after the operations so far, or nil.
func (f *Forecast) templateFor(space *state.Space, name []byte) *boarddef.Definition {
	if t := f.templatesOf(space).For(name); t != nil {
		return t.Definition
	}
	return nil
}

// Forecast implements Grower.
func (o *Copy) Forecast(f *Forecast, space *state.Space) {
	to := o.toSpace(space)
	switch size := f.size(space, o.From); {
	case size == 0 || !o.Replace && f.size(to, o.To) > 0 && !f.changed(to, o.To):
	case f.adopts(space, o.From, to, o.To):
		f.putSet(to, o.To, size, false)
	default:
		f.put(to, o.To, f.value(space, o.From))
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
	switch v := f.value(space, o.Key); {
	case v.bytes == 0 || !o.Adopt && f.changed(space, o.Key):
		f.Written += board.LeastMemory(o.Definition)
		v.definition = o.Definition
		f.note(space, o.Key, v.plus(board.LeastMemory(o.Definition)))
	case o.Adopt && f.maySet(space, o.Key):
		f.put(space, o.Key, f.adopted(space, o.Key, o.Definition))
	}
}

// Forecast implements Grower. A dump says how large its board is. If that cannot be
// read yet, the board is taken to have the most groups, and the shortest names and values.
func (o *RestoreBoard) Forecast(f *Forecast, space *state.Space) {
	const mostOverDump = 16
	dump := f.size(space, o.Hash)
	size := mostOverDump * dump
	if stated, ok := o.dumpedMemory(space); ok && !f.changed(space, o.Hash) {
		size = min(max(stated, dump), mostBytes)
	}
	f.put(space, o.Key, forecastValue{}.plus(size))
	f.put(space, o.Hash, forecastValue{})
}
