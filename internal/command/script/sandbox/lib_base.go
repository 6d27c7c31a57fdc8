package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (s *Sandbox) functions(funcs map[string]Func) Fields {
	fields := Fields{}
	for name, f := range funcs {
		fields[name] = s.Function(f)
	}
	return fields
}

func (s *Sandbox) openBase() {
	next := s.Function(func(s *Sandbox) int {
		key, value := s.next(s.firstTableArg(), s.Arg(2))
		if key == lua.LNil {
			return s.Return(key)
		}
		return s.Return(key, value)
	})
	nextInList := s.Function(func(s *Sandbox) int {
		n := s.intArg(2) + 1
		if value := s.firstTableArg().at(n); value != lua.LNil {
			return s.Return(lua.LNumber(n), value)
		}
		return 0
	})
	base := s.functions(map[string]Func{
		"assert":         assert,
		"collectgarbage": func(s *Sandbox) int { return s.Return(lua.LNumber(0)) },
		"error":          raiseError,
		"getmetatable":   getMetatable,
		"ipairs":         func(s *Sandbox) int { return s.Return(nextInList, s.firstTableArg(), lua.LNumber(0)) },
		"load":           load,
		"loadstring":     func(s *Sandbox) int { return s.loadSource(s.StringArg(1)) },
		"pairs":          func(s *Sandbox) int { return s.Return(next, s.firstTableArg(), lua.LNil) },
		"pcall":          pcall,
		"rawequal":       rawEqual,
		"rawget":         rawGet,
		"rawset":         rawSet,
		"select":         selectArgs,
		"setmetatable":   setMetatable,
		"tonumber":       toNumber,
		"tostring":       func(s *Sandbox) int { return s.Return(s.describe(s.anyArg(1))) },
		"type":           func(s *Sandbox) int { return s.Return(lua.LString(s.anyArg(1).Type().String())) },
		"unpack":         unpack,
		"xpcall":         xpcall,
	})
	base["next"], base["_G"], base["_VERSION"] = next, s.globalTable, lua.LString("Lua 5.1")
	for _, name := range slices.Sorted(maps.Keys(base)) {
		s.SetGlobal(name, base[name])
	}
}

func assert(s *Sandbox) int {
	switch {
	case lua.LVAsBool(s.anyArg(1)):
	case s.Arg(2) == lua.LNil:
		s.Fail("assertion failed!")
	default:
		s.Fail(s.StringArg(2))
	}
	return s.ArgCount()
}

func raiseError(s *Sandbox) int {
	level := s.optionalInt(2, 1)
	if message, ok := s.ToString(s.Arg(1)); ok && level > 0 {
		s.failAt(s.place(level), message)
	}
	s.Raise(s.Arg(1))
	return 0
}

// try calls f. It pushes true and f's results, or else returns f's error. It does
// not catch the end of the budget.
func (s *Sandbox) try(f lua.LValue, args ...lua.LValue) (raised lua.LValue) {
	s.Work(4 * callWork)
	s.vm.SetTop(0)
	s.vm.Push(lua.LTrue)
	raised = s.protect(f, args, s.vm.Push)
	if s.budget.exceeded != nil {
		throw(s.budget.exceeded)
	}
	s.Work(s.ArgCount())
	if raised != nil {
		s.Work(errorWork)
	}
	return raised
}

func pcall(s *Sandbox) int {
	raised := s.try(s.anyArg(1), s.argsFrom(2)...)
	if raised == nil {
		return s.ArgCount()
	}
	// As in Redis, the error of a command is caught as its text.
	if t, ok := raised.(*Table); ok && t.Get(lua.LString("err")).Type() == lua.LTString {
		raised = t.Get(lua.LString("err"))
	}
	return s.Return(lua.LFalse, raised)
}

func xpcall(s *Sandbox) int {
	handler := s.anyArg(2)
	raised := s.try(s.Arg(1))
	switch {
	case raised == nil:
		return s.ArgCount()
	case s.try(handler, raised) != nil:
		return s.Return(lua.LFalse, lua.LString("error in error handling"))
	}
	return s.Return(lua.LFalse, s.Arg(2))
}

func load(s *Sandbox) int {
	source := builder{s: s}
	for {
		piece, _ := s.ToString(s.call(s.anyArg(1)))
		if piece == "" {
			return s.loadSource(string(source.text))
		}
		source.add(piece)
	}
}

func (s *Sandbox) loadSource(source string) int {
	const leastSource = 512 // The compiler starts each function with large buffers.
	size := min(len(source), mostSource) + leastSource*(1+strings.Count(source[:min(len(source), mostSource)], "function"))
	s.Work(size * sourceWork)
	s.Allocate(size * sourceBytes)
	r := rewriter{workLeft: int(s.budget.work)}
	program, err := compile("[string]", source, &r)
	s.Work(int(s.budget.work) - r.workLeft)
	if err != nil {
		return s.Return(lua.LNil, lua.LString(err.Error()))
	}
	return s.Return(s.instantiate(program))
}

func getMetatable(s *Sandbox) int {
	v := s.anyArg(1)
	if v.Type() == lua.LTString {
		return s.Return(s.stringMetadata)
	}
	if shown := metamethod(v, "__metatable"); shown != lua.LNil {
		return s.Return(shown)
	}
	if t, ok := v.(*Table); ok && t.meta != nil {
		return s.Return(t.meta)
	}
	return s.Return(lua.LNil)
}

func setMetatable(s *Sandbox) int {
	t := s.firstTableArg()
	meta, ok := s.anyArg(2).(*Table)
	if !ok && s.Arg(2) != lua.LNil {
		s.badArg(2, "nil or table expected")
	}
	if metamethod(t, "__metatable") != lua.LNil {
		s.Fail("cannot change a protected metatable")
	}
	s.checkWritable(t)
	t.meta = meta
	return s.Return(t)
}

func rawEqual(s *Sandbox) int {
	s.weigh(s.Arg(1))
	return s.Return(lua.LBool(s.anyArg(1) == s.anyArg(2)))
}

func rawGet(s *Sandbox) int {
	s.weigh(s.Arg(2))
	return s.Return(s.firstTableArg().Get(s.anyArg(2)))
}

func rawSet(s *Sandbox) int {
	s.Set(s.firstTableArg(), s.anyArg(2), s.anyArg(3))
	return s.Return(s.Arg(1))
}

func selectArgs(s *Sandbox) int {
	count := s.ArgCount() - 1
	if s.Arg(1) == lua.LString("#") {
		return s.Return(lua.LNumber(count))
	}
	n := s.intArg(1)
	if n < 0 {
		n += count + 1
	}
	if n < 1 {
		s.badArg(1, "index out of range")
	}
	return max(count-n+1, 0)
}

func toNumber(s *Sandbox) int {
	base := s.optionalInt(2, 10)
	if base == 10 {
		if x, ok := s.toNumber(s.anyArg(1)); ok {
			return s.Return(lua.LNumber(x))
		}
		return s.Return(lua.LNil)
	}
	if base < 2 || base > 36 {
		s.badArg(2, "base out of range")
	}
	text := s.StringArg(1)
	s.Work(numberWork + len(text))
	text = strings.ToLower(strings.Trim(text, spaces))
	if base == 16 {
		text = strings.TrimPrefix(text, "0x")
	}
	if n, err := strconv.ParseUint(text, base, 64); err == nil {
		return s.Return(lua.LNumber(n))
	}
	return s.Return(lua.LNil)
}

// describe is tostring. It numbers tables and functions in the order in which it meets them.
func (s *Sandbox) describe(v lua.LValue) lua.LValue {
	if handler := metamethod(v, "__tostring"); handler != lua.LNil {
		return s.call(handler, v)
	}
	switch v.(type) {
	case lua.LString:
		return v
	case lua.LNumber:
		text, _ := s.ToString(v)
		return s.NewString([]byte(text))
	case lua.LBool, *lua.LNilType:
		return s.substring(v.String())
	}
	if s.numbering[v] == 0 {
		s.Allocate(entryBytes)
		s.numbering[v] = len(s.numbering) + 1
	}
	return s.NewString(fmt.Appendf(nil, "%s: 0x%08x", v.Type(), s.numbering[v]))
}

func unpack(s *Sandbox) int {
	t := s.firstTableArg()
	first, last := s.optionalInt(2, 1), s.optionalInt(3, len(t.list))
	s.makeRoom(last-first+1, "too many results to unpack")
	for n := first; n <= last; n++ {
		s.vm.Push(t.at(n))
	}
	return max(last-first+1, 0)
}
