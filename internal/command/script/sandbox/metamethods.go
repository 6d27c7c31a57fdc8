package sandbox

import lua "github.com/yuin/gopher-lua"

// installMetamethods gives every type one metatable inside the VM, which scripts
// never see. The VM thus leaves to this file whatever it does not do in constant
// time, and all that concerns a Table.
func (s *Sandbox) installMetamethods() {
	shared := s.metatable(map[string]Func{
		"__index":    func(s *Sandbox) int { return s.Return(s.index(s.Arg(1), s.Arg(2))) },
		"__newindex": assign,
		"__len":      length,
		"__call":     callObject,
		"__add":      arithmetic("__add", func(_ *Sandbox, a, b float64) float64 { return a + b }),
		"__sub":      arithmetic("__sub", func(_ *Sandbox, a, b float64) float64 { return a - b }),
		"__mul":      arithmetic("__mul", func(_ *Sandbox, a, b float64) float64 { return a * b }),
		"__div":      arithmetic("__div", func(_ *Sandbox, a, b float64) float64 { return a / b }),
		"__unm":      negate,
		"__eq":       equalObjects,
		"__lt":       func(s *Sandbox) int { return s.Return(lua.LBool(s.less(s.Arg(1), s.Arg(2)))) },
		"__le":       lessOrEqualObjects,
	})
	for _, sample := range []lua.LValue{lua.LNil, lua.LTrue, lua.LNumber(0), lua.LString(""), s.entry, s.globalTable} {
		s.vm.SetMetatable(sample, shared)
	}

	// The environment has no name that a script can spell, so each assignment fails.
	guard := s.metatable(map[string]Func{"__newindex": func(s *Sandbox) int {
		s.checkWritable(s.globalTable)
		return 0
	}})
	guard.RawSetString("__index", s.globals)
	s.env.Metatable = guard
	s.globals.Metatable = s.metatable(map[string]Func{"__index": missingGlobal})
	s.globalTable.meta = readOnlyTable(Fields{"__index": s.Function(missingGlobal)})
}

func (s *Sandbox) metatable(methods map[string]Func) *lua.LTable {
	t := s.vm.NewTable()
	for name, method := range methods {
		t.RawSetString(name, s.Function(method))
	}
	return t
}

func missingGlobal(s *Sandbox) int {
	s.Fail("Script attempted to access nonexistent global variable '" + s.StringArg(2) + "'")
	return 0
}

// metamethod returns a field of the metatable that a script has given v, or nil.
func metamethod(v lua.LValue, event lua.LString) lua.LValue {
	if t, ok := v.(*Table); ok && t.meta != nil {
		return t.meta.Get(event)
	}
	return lua.LNil
}

func (s *Sandbox) cannot(verb string, v lua.LValue) {
	s.Fail("attempt to " + verb + " a " + v.Type().String() + " value")
}

// mostRedirections bounds a chain of tables that __index or __newindex leads through.
const mostRedirections = 100

func (s *Sandbox) index(object, key lua.LValue) lua.LValue {
	if object.Type() == lua.LTString {
		object = s.stringLibrary
	}
	for range mostRedirections {
		t, ok := object.(*Table)
		if !ok {
			s.cannot("index", object)
		}
		s.weigh(key)
		if value := t.Get(key); value != lua.LNil {
			return value
		}
		object = metamethod(t, "__index")
		if object == lua.LNil {
			return lua.LNil
		}
		if object.Type() == lua.LTFunction {
			return s.call(object, t, key)
		}
		s.Work(callWork)
	}
	s.Fail("loop in gettable")
	return nil
}

func assign(s *Sandbox) int {
	object, key, value := s.Arg(1), s.Arg(2), s.Arg(3)
	for range mostRedirections {
		t, ok := object.(*Table)
		if !ok {
			s.cannot("index", object)
		}
		object = metamethod(t, "__newindex")
		if object == lua.LNil || t.Get(key) != lua.LNil {
			s.Set(t, key, value)
			return 0
		}
		s.weigh(key)
		if object.Type() == lua.LTFunction {
			s.call(object, t, key, value)
			return 0
		}
		s.Work(callWork)
	}
	s.Fail("loop in settable")
	return 0
}

func length(s *Sandbox) int {
	t, ok := s.Arg(1).(*Table)
	if !ok {
		s.cannot("get length of", s.Arg(1))
	}
	return s.Return(lua.LNumber(len(t.list)))
}

func callObject(s *Sandbox) int {
	handler := metamethod(s.Arg(1), "__call")
	if handler.Type() != lua.LTFunction {
		s.cannot("call", s.Arg(1))
	}
	s.vm.Insert(handler, 1)
	s.vm.Call(s.ArgCount()-1, lua.MultRet)
	return s.ArgCount()
}

// byMetamethod carries out an operator for two values, of which culprit does not suit it.
func (s *Sandbox) byMetamethod(event lua.LString, a, b lua.LValue, verb string, culprit lua.LValue) lua.LValue {
	handler := metamethod(a, event)
	if handler == lua.LNil {
		handler = metamethod(b, event)
	}
	if handler == lua.LNil {
		s.cannot(verb, culprit)
	}
	return s.call(handler, a, b)
}

func arithmetic(event lua.LString, operate func(s *Sandbox, a, b float64) float64) Func {
	return func(s *Sandbox) int {
		a, b := s.Arg(1), s.Arg(2)
		x, ok := s.toNumber(a)
		if !ok {
			return s.Return(s.byMetamethod(event, a, b, "perform arithmetic on", a))
		}
		y, ok := s.toNumber(b)
		if !ok {
			return s.Return(s.byMetamethod(event, a, b, "perform arithmetic on", b))
		}
		return s.Return(lua.LNumber(operate(s, x, y)))
	}
}

func negate(s *Sandbox) int {
	v := s.Arg(1)
	if x, ok := s.toNumber(v); ok {
		return s.Return(lua.LNumber(-x))
	}
	return s.Return(s.byMetamethod("__unm", v, v, "perform arithmetic on", v))
}

// compareObjects calls the metamethod for a comparison, if both values have the same.
func (s *Sandbox) compareObjects(event lua.LString, a, b lua.LValue) (result, found bool) {
	handler := metamethod(a, event)
	if handler.Type() != lua.LTFunction || handler != metamethod(b, event) {
		return false, false
	}
	return lua.LVAsBool(s.call(handler, a, b)), true
}

func equalObjects(s *Sandbox) int {
	equal, _ := s.compareObjects("__eq", s.Arg(1), s.Arg(2))
	return s.Return(lua.LBool(equal))
}

func lessOrEqualObjects(s *Sandbox) int {
	result, found := s.compareObjects("__le", s.Arg(1), s.Arg(2))
	return s.Return(lua.LBool(result || !found && !s.less(s.Arg(2), s.Arg(1))))
}

func (s *Sandbox) less(a, b lua.LValue) bool {
	if a.Type() != b.Type() {
		s.Fail("attempt to compare " + a.Type().String() + " with " + b.Type().String())
	}
	switch a := a.(type) {
	case lua.LNumber:
		return a < b.(lua.LNumber)
	case lua.LString:
		s.Handle(len(a))
		return a < b.(lua.LString)
	}
	less, found := s.compareObjects("__lt", a, b)
	if !found {
		s.Fail("attempt to compare two " + a.Type().String() + " values")
	}
	return less
}
