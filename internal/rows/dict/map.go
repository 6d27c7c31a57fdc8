package dict

import "github.com/tiebreakdb/tiebreak/internal/rows/paged"

// A Map is a Dict whose rows also hold a value that may contain pointers.
// Its rows are added and removed only by the methods here.
type Map[V any] struct {
	Dict
	values paged.Array[V]
}

// NewMap returns an empty Map whose rows hold a V and a number of words.
func NewMap[V any](epochs *paged.Epochs, words int) Map[V] {
	return Map[V]{New(epochs, words), paged.New[V](epochs, 1)}
}

// Value returns a row's value.
func (m *Map[V]) Value(id ID) V { return *m.values.At(id) }

// SetValue sets a row's value.
func (m *Map[V]) SetValue(id ID, v V) { *m.values.Edit(id) = v }

// Add is Dict.Add. The row's value is zero.
func (m *Map[V]) Add(name []byte) ID {
	m.values.Push()
	return m.Dict.Add(name)
}

// Ensure is Dict.Ensure. An added row's value is zero.
func (m *Map[V]) Ensure(name []byte) (id ID, added bool) {
	id, added = m.Dict.Ensure(name)
	if added {
		m.values.Push()
	}
	return id, added
}

// Remove is Dict.Remove.
func (m *Map[V]) Remove(id ID) (moved bool) {
	m.values.Remove(id)
	return m.Dict.Remove(id)
}

// Memory is Dict.Memory, without what the values point to.
func (m *Map[V]) Memory() int { return m.Dict.Memory() + m.values.Memory() }
