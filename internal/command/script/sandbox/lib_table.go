package sandbox

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

func (s *Sandbox) openTable() {
	s.AddLibrary("table", s.functions(map[string]Func{
		"concat":   tableConcat,
		"foreach":  func(s *Sandbox) int { return s.visit(s.next) },
		"foreachi": func(s *Sandbox) int { return s.visit(nextPosition) },
		"getn":     func(s *Sandbox) int { return s.Return(lua.LNumber(len(s.firstTableArg().list))) },
		"insert":   tableInsert,
		"maxn":     tableMaxN,
		"remove":   tableRemove,
		"sort":     tableSort,
	}))
}

func tableConcat(s *Sandbox) int {
	t, separator := s.firstTableArg(), ""
	if s.Arg(2) != lua.LNil {
		separator = s.StringArg(2)
	}
	out := builder{s: s}
	for n, last := s.optionalInt(3, 1), s.optionalInt(4, len(t.list)); n <= last; n++ {
		s.Work(1)
		text, ok := s.ToString(t.at(n))
		if !ok {
			s.Fail(fmt.Sprintf("invalid value (%s) at index %d in table for 'concat'", t.at(n).Type(), n))
		}
		out.add(text)
		if n < last {
			out.add(separator)
		}
	}
	return s.Return(out.value())
}

// visit calls a function for each key that next gives, until it returns something.
func (s *Sandbox) visit(next func(*Table, lua.LValue) (key, value lua.LValue)) int {
	t := s.firstTableArg()
	for key, value := next(t, lua.LNil); key != lua.LNil; key, value = next(t, key) {
		if result := s.call(s.Arg(2), key, value); result != lua.LNil {
			return s.Return(result)
		}
	}
	return 0
}

func nextPosition(t *Table, key lua.LValue) (nextKey, value lua.LValue) {
	if i := position(key) + 1; i < len(t.list) {
		return lua.LNumber(i + 1), t.list[i]
	}
	return lua.LNil, lua.LNil
}

// slotsPerWork is how many values of a list are moved for a unit of work.
const slotsPerWork = 16

func tableInsert(s *Sandbox) int {
	t, value := s.firstTableArg(), s.Arg(s.ArgCount())
	end := len(t.list) + 1
	n := end
	if s.ArgCount() == 3 {
		n = s.intArg(2)
	} else if s.ArgCount() != 2 {
		s.Fail("wrong number of arguments to 'insert'")
	}
	if n >= 1 && n < end {
		s.Work((end - n) / slotsPerWork)
		s.Set(t, lua.LNumber(end), t.list[end-2])
		copy(t.list[n:end], t.list[n-1:])
	}
	s.Set(t, lua.LNumber(n), value)
	return 0
}

func tableRemove(s *Sandbox) int {
	t := s.firstTableArg()
	n := s.optionalInt(2, len(t.list))
	if n < 1 || n > len(t.list) {
		return 0
	}
	s.checkWritable(t)
	s.Work((len(t.list) - n) / slotsPerWork)
	removed := t.list[n-1]
	t.list = slices.Delete(t.list, n-1, n)
	t.trim()
	return s.Return(removed)
}

func tableMaxN(s *Sandbox) int {
	var most lua.LNumber
	for key := range s.All(s.firstTableArg()) {
		if n, ok := key.(lua.LNumber); ok && n > most {
			most = n
		}
	}
	return s.Return(most)
}

func tableSort(s *Sandbox) int {
	t, less := s.firstTableArg(), s.less
	s.checkWritable(t)
	if order := s.Arg(2); order.Type() == lua.LTFunction {
		less = func(a, b lua.LValue) bool { return lua.LVAsBool(s.call(order, a, b)) }
	} else if order != lua.LNil {
		s.wrongType(2, "function")
	}
	s.Allocate(len(t.list) * slotBytes)
	values := slices.Clone(t.list) // The order function may change the table.
	s.mergeSort(values, make([]lua.LValue, len(values)/2), less)
	for i, value := range values {
		s.Set(t, lua.LNumber(i+1), value)
	}
	return 0
}

// mergeSort is written out because a script sees each comparison, and those of
// Go's own sorts may change with its version.
func (s *Sandbox) mergeSort(values, scratch []lua.LValue, less func(a, b lua.LValue) bool) {
	if len(values) < 2 {
		return
	}
	s.Work(len(values))
	half := len(values) / 2
	s.mergeSort(values[:half], scratch, less)
	s.mergeSort(values[half:], scratch, less)
	left, right := scratch[:copy(scratch, values[:half])], values[half:]
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && less(right[0], left[0]) {
			values[i], right = right[0], right[1:]
		} else {
			values[i], left = left[0], left[1:]
		}
	}
}
