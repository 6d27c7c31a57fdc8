package sandbox

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (s *Sandbox) openString() {
	s.stringLibrary = s.AddLibrary("string", s.functions(map[string]Func{
		"byte":    stringBytesOf,
		"char":    stringChar,
		"find":    stringFind,
		"format":  stringFormat,
		"gmatch":  stringGmatch,
		"gsub":    stringGsub,
		"len":     func(s *Sandbox) int { return s.Return(lua.LNumber(len(s.StringArg(1)))) },
		"lower":   editsBytes(func(text []byte) { switchCase(text, 'A', 'Z') }),
		"match":   stringMatch,
		"rep":     stringRep,
		"reverse": editsBytes(slices.Reverse[[]byte]),
		"sub": func(s *Sandbox) int {
			return s.Return(s.substring(slice(s.StringArg(1), s.intArg(2), s.optionalInt(3, -1))))
		},
		"upper": editsBytes(func(text []byte) { switchCase(text, 'a', 'z') }),
	}))
	s.stringMetadata = readOnlyTable(Fields{"__index": s.stringLibrary})
}

// fromStart turns a position that counts from the end into one that counts from 1.
func fromStart(n, length int) int {
	if n < 0 {
		return max(length+n+1, 0)
	}
	return n
}

func slice(text string, first, last int) string {
	first, last = max(fromStart(first, len(text)), 1), min(fromStart(last, len(text)), len(text))
	if first > last {
		return ""
	}
	return text[first-1 : last]
}

func stringBytesOf(s *Sandbox) int {
	first := s.optionalInt(2, 1)
	text := slice(s.StringArg(1), first, s.optionalInt(3, first))
	s.makeRoom(len(text), "string slice too long")
	for _, c := range []byte(text) {
		s.vm.Push(lua.LNumber(c))
	}
	return len(text)
}

func stringChar(s *Sandbox) int {
	out := builder{s: s}
	for n := 1; n <= s.ArgCount(); n++ {
		c := s.intArg(n)
		if c < 0 || c > 255 {
			s.badArg(n, "invalid value")
		}
		out.addByte(byte(c))
	}
	return s.Return(out.value())
}

func editsBytes(edit func([]byte)) Func {
	return func(s *Sandbox) int {
		out := builder{s: s}
		out.add(s.StringArg(1))
		edit(out.text)
		return s.Return(out.value())
	}
}

func switchCase(text []byte, first, last byte) {
	for i, c := range text {
		if first <= c && c <= last {
			text[i] ^= 'a' - 'A'
		}
	}
}

func stringRep(s *Sandbox) int {
	text, count := s.StringArg(1), max(s.intArg(2), 0)
	s.Allocate(int(min(int64(len(text))*int64(count), mostMemory+1)))
	return s.Return(s.substring(strings.Repeat(text, count)))
}

// searchStart returns the offset at which find and match begin.
func (s *Sandbox) searchStart(text string) int {
	return min(max(fromStart(s.optionalInt(3, 1), len(text))-1, 0), len(text))
}

func stringFind(s *Sandbox) int {
	text, pattern := s.StringArg(1), s.StringArg(2)
	from := s.searchStart(text)
	s.Handle(len(pattern))
	if lua.LVAsBool(s.Arg(4)) || !strings.ContainsAny(pattern, "^$*+?.([%-") {
		i := strings.Index(text[from:], pattern)
		if i < 0 {
			s.Handle(len(text) - from)
			return s.Return(lua.LNil)
		}
		s.Handle(i)
		return s.Return(lua.LNumber(from+i+1), lua.LNumber(from+i+len(pattern)))
	}
	m := s.newMatcher(text, pattern)
	if !m.search(from) {
		return s.Return(lua.LNil)
	}
	return s.Return(lua.LNumber(m.start+1), lua.LNumber(m.end)) + m.pushCaptures(0)
}

func stringMatch(s *Sandbox) int {
	m := s.newMatcher(s.StringArg(1), s.StringArg(2))
	if !m.search(s.searchStart(m.text)) {
		return s.Return(lua.LNil)
	}
	return m.pushCaptures(1)
}

func stringGmatch(s *Sandbox) int {
	const iteratorBytes = 1024
	s.Allocate(iteratorBytes)
	m, from := &matcher{s: s, text: s.StringArg(1), pattern: s.StringArg(2)}, 0
	return s.Return(s.Function(func(*Sandbox) int {
		if !m.search(from) {
			return 0
		}
		from = max(m.end, m.start+1)
		return m.pushCaptures(1)
	}))
}

func stringGsub(s *Sandbox) int {
	m := s.newMatcher(s.StringArg(1), s.StringArg(2))
	replacement := s.Arg(3)
	if kind := replacement.Type(); kind != lua.LTTable && kind != lua.LTFunction {
		replacement = lua.LString(s.StringArg(3))
	}
	most := s.optionalInt(4, len(m.text)+1)
	if m.anchored {
		most = min(most, 1)
	}
	out, copied, count := builder{s: s}, 0, 0
	for from := 0; count < most && m.search(from); from = max(m.end, m.start+1) {
		out.add(m.text[copied:m.start])
		m.replace(&out, replacement)
		copied = m.end
		count++
	}
	out.add(m.text[copied:])
	return s.Return(out.value(), lua.LNumber(count))
}

// replace adds what gsub puts in place of the match.
func (m *matcher) replace(out *builder, replacement lua.LValue) {
	s := m.s
	var value lua.LValue
	switch replacement := replacement.(type) {
	case lua.LString:
		m.expand(out, string(replacement))
		return
	case *Table:
		value = s.index(replacement, m.capture(0))
	default:
		top := s.ArgCount()
		m.pushCaptures(1)
		captures := s.argsFrom(top + 1)
		s.vm.SetTop(top)
		value = s.call(replacement, captures...)
	}
	text, ok := s.ToString(value)
	if lua.LVIsFalse(value) {
		text = m.text[m.start:m.end]
	} else if !ok {
		s.Fail("invalid replacement value (a " + value.Type().String() + ")")
	}
	out.add(text)
}

func (m *matcher) expand(out *builder, template string) {
	m.s.Work(len(template))
	for i := 0; i < len(template); i++ {
		if template[i] != '%' || i == len(template)-1 {
			out.addByte(template[i])
			continue
		}
		i++
		switch c := template[i]; {
		case c == '0':
			out.add(m.text[m.start:m.end])
		case isDigit(c):
			text, _ := m.s.ToString(m.capture(int(c - '1')))
			out.add(text)
		default:
			out.addByte(c)
		}
	}
}
