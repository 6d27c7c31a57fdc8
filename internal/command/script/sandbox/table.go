package sandbox

import (
	"iter"
	"maps"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// A Table is a Lua table. Its keys come in a fixed order: those of the list, and
// then the others as they were first set.
type Table struct {
	list    []lua.LValue       // under the keys from 1 on. The last is not nil.
	entries []entry            // under any other key, but none has the key that follows the list
	index   map[lua.LValue]int // of entries, once there are more than mostSearched

	meta     *Table
	readOnly bool
}

// An entry stays when its value is set to nil, so that next can go on from its key.
type entry struct{ key, value lua.LValue }

const mostSearched = 8

// String implements lua.LValue.
func (*Table) String() string { return "table" }

// Type implements lua.LValue.
func (*Table) Type() lua.LValueType { return lua.LTTable }

// NewTable returns an empty table with room for a list of n values.
func (s *Sandbox) NewTable(n int) *Table {
	s.Allocate(tableBytes)
	return &Table{list: make([]lua.LValue, 0, min(n, s.MemoryLeft()/slotBytes))}
}

func readOnlyTable(fields Fields) *Table {
	t := &Table{readOnly: true}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		t.put(lua.LString(name), fields[name])
	}
	return t
}

// Sequence returns the values from key 1 up to the first that is nil.
func (t *Table) Sequence() []lua.LValue {
	if end := slices.Index(t.list, lua.LNil); end >= 0 {
		return t.list[:end]
	}
	return t.list
}

// position returns the index that a key has or would have in the list, or -1.
func position(key lua.LValue) int {
	if n, ok := key.(lua.LNumber); ok && n >= 1 && n < math.MaxInt32 && n == lua.LNumber(int(n)) {
		return int(n) - 1
	}
	return -1
}

// find returns the index of a key among the entries, or -1.
func (t *Table) find(key lua.LValue) int {
	if t.index == nil {
		return slices.IndexFunc(t.entries, func(e entry) bool { return e.key == key })
	}
	if i, ok := t.index[key]; ok {
		return i
	}
	return -1
}

// Get returns the value under a key, without regard to a metatable.
func (t *Table) Get(key lua.LValue) lua.LValue {
	if i := position(key); i >= 0 && i < len(t.list) {
		return t.list[i]
	}
	if i := t.find(key); i >= 0 {
		return t.entries[i].value
	}
	return lua.LNil
}

func (t *Table) at(n int) lua.LValue {
	if n >= 1 && n <= len(t.list) {
		return t.list[n-1]
	}
	return t.Get(lua.LNumber(n))
}

// Set sets the value under a key, without regard to a metatable.
func (s *Sandbox) Set(t *Table, key, value lua.LValue) {
	s.checkWritable(t)
	if key == lua.LNil {
		s.Fail("table index is nil")
	}
	if n, ok := key.(lua.LNumber); ok && math.IsNaN(float64(n)) {
		s.Fail("table index is NaN")
	}
	s.weigh(key)
	s.Allocate(t.put(key, value))
}

// Append adds a value to the list of a new table.
func (s *Sandbox) Append(t *Table, value lua.LValue) {
	s.Allocate(slotBytes)
	t.list = append(t.list, value)
}

func (s *Sandbox) checkWritable(t *Table) {
	if t.readOnly {
		s.Fail("Attempt to modify a readonly table")
	}
}

// put returns how many bytes it has added.
func (t *Table) put(key, value lua.LValue) (bytes int) {
	switch i := position(key); {
	case i >= 0 && i < len(t.list):
		t.list[i] = value
		t.trim()
		return 0
	case i == len(t.list) && value != lua.LNil:
		t.take(key)
		for ; value != lua.LNil; value = t.takeNext() {
			t.list = append(t.list, value)
		}
		return (len(t.list) - i) * slotBytes
	}
	if i := t.find(key); i >= 0 {
		t.entries[i].value = value
		return 0
	}
	if value == lua.LNil {
		return 0
	}
	t.entries = append(t.entries, entry{key, value})
	if t.index != nil {
		t.index[key] = len(t.entries) - 1
	} else if len(t.entries) > mostSearched {
		t.index = map[lua.LValue]int{}
		for i, e := range t.entries {
			t.index[e.key] = i
		}
	}
	return entryBytes
}

func (t *Table) trim() {
	for len(t.list) > 0 && t.list[len(t.list)-1] == lua.LNil {
		t.list = t.list[:len(t.list)-1]
	}
}

// takeNext takes the value that follows the list.
func (t *Table) takeNext() lua.LValue {
	if len(t.entries) == 0 {
		return lua.LNil
	}
	return t.take(lua.LNumber(len(t.list) + 1))
}

// take removes an entry whose key passes to the list, and returns its value.
func (t *Table) take(key lua.LValue) lua.LValue {
	i := t.find(key)
	if i < 0 {
		return lua.LNil
	}
	value := t.entries[i].value
	t.entries[i] = entry{nil, lua.LNil}
	delete(t.index, key)
	return value
}

// from yields the keys and values from a place on, counting the list and then the entries.
func (s *Sandbox) from(t *Table, place int) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		for i := place; i < len(t.list); i++ {
			s.Work(1)
			if t.list[i] != lua.LNil && !yield(lua.LNumber(i+1), t.list[i]) {
				return
			}
		}
		for _, e := range t.entries[max(place-len(t.list), 0):] {
			s.Work(1)
			if e.value != lua.LNil && !yield(e.key, e.value) {
				return
			}
		}
	}
}

// All yields every key and value of a table, which must not change meanwhile.
func (s *Sandbox) All(t *Table) iter.Seq2[lua.LValue, lua.LValue] { return s.from(t, 0) }

// next returns the key that follows another, or nil, and its value.
func (s *Sandbox) next(t *Table, key lua.LValue) (nextKey, value lua.LValue) {
	s.weigh(key)
	place := position(key) + 1
	if key != lua.LNil && (place == 0 || place > len(t.list)) {
		i := t.find(key)
		if i < 0 && place == 0 {
			s.Fail("invalid key to 'next'")
		}
		// A position that is not found was in the list, which has since become shorter.
		place = len(t.list) + i + 1
	}
	for nextKey, value := range s.from(t, place) {
		return nextKey, value
	}
	return lua.LNil, lua.LNil
}
