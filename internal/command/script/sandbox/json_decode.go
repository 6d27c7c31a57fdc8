package sandbox

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"
)

// A jsonReader reads JSON as cjson does. Package encoding/json would replace the bytes
// of a string that are not UTF-8, and may change with Go's version.
type jsonReader struct {
	s    *Sandbox
	rest string
	size int
}

func jsonDecode(s *Sandbox) int {
	if s.ArgCount() != 1 {
		s.badArg(1, "expected 1 argument")
	}
	text := s.StringArg(1)
	s.Handle(len(text))
	r := jsonReader{s, text, len(text)}
	value := r.value(0)
	r.skipSpace()
	if r.rest != "" {
		r.expected("the end")
	}
	return s.Return(value)
}

func (r *jsonReader) offset() int { return r.size - len(r.rest) + 1 }

func (r *jsonReader) expected(what string) {
	found := "invalid token"
	if r.rest == "" {
		found = "T_END"
	}
	r.s.Fail(fmt.Sprintf("Expected %s but found %s at character %d", what, found, r.offset()))
}

func (r *jsonReader) skipSpace() { r.rest = strings.TrimLeft(r.rest, " \t\n\r") }

// take moves past a token, if it comes next.
func (r *jsonReader) take(token string) (found bool) {
	r.skipSpace()
	r.rest, found = strings.CutPrefix(r.rest, token)
	return found
}

func (r *jsonReader) need(token, what string) {
	if !r.take(token) {
		r.expected(what)
	}
}

func (r *jsonReader) value(depth int) lua.LValue {
	r.s.Work(numberWork)
	switch {
	case r.take(`"`):
		return r.text()
	case r.take("{"):
		return r.collection(depth+1, "}", "comma or object end", func(int) lua.LValue {
			r.need(`"`, "object key string")
			key := r.text()
			r.need(":", "colon")
			return key
		})
	case r.take("["):
		return r.collection(depth+1, "]", "comma or array end", func(n int) lua.LValue { return lua.LNumber(n) })
	case r.take("true"):
		return lua.LTrue
	case r.take("false"):
		return lua.LFalse
	case r.take("null"):
		return jsonNull
	}
	end := strings.IndexAny(r.rest, ",]} \t\n\r")
	if end < 0 {
		end = len(r.rest)
	}
	x, ok := r.s.toNumber(lua.LString(r.rest[:end]))
	if !ok {
		r.expected("value")
	}
	r.rest = r.rest[end:]
	return lua.LNumber(x)
}

// collection reads the rest of an object or an array. key reads the key of its nth value.
func (r *jsonReader) collection(depth int, end, afterValue string, key func(n int) lua.LValue) *Table {
	if depth > r.s.json.decodeDepth {
		r.s.Fail(fmt.Sprintf("Found too many nested data structures (%d) at character %d", depth, r.offset()-1))
	}
	t := r.s.NewTable(0)
	for n := 1; !r.take(end); n++ {
		if n > 1 {
			r.need(",", afterValue)
		}
		r.s.Set(t, key(n), r.value(depth))
	}
	return t
}

// text reads the rest of a string.
func (r *jsonReader) text() lua.LValue {
	out := builder{s: r.s}
	for {
		i := strings.IndexAny(r.rest, `"\`)
		if i < 0 {
			r.expected("the end of a string")
		}
		out.add(r.rest[:i])
		closed := r.rest[i] == '"'
		r.rest = r.rest[i+1:]
		if closed {
			return out.value()
		}
		r.s.Work(2)
		if r.rest != "" && jsonEscaped[r.rest[0]] != 0 {
			out.addByte(jsonEscaped[r.rest[0]])
			r.rest = r.rest[1:]
		} else {
			out.add(string(r.character()))
		}
	}
}

// character reads what follows the backslash of \uXXXX, or of a pair of those.
func (r *jsonReader) character() rune {
	c := r.codeUnit("u")
	if utf16.IsSurrogate(c) {
		c = utf16.DecodeRune(c, r.codeUnit(`\u`))
		if c == utf8.RuneError {
			r.expected("a pair of surrogates")
		}
	}
	return c
}

func (r *jsonReader) codeUnit(prefix string) rune {
	const digits = 4
	rest, found := strings.CutPrefix(r.rest, prefix)
	unit, err := strconv.ParseUint(rest[:min(len(rest), digits)], 16, 16)
	if !found || len(rest) < digits || err != nil {
		r.expected("an escape code")
	}
	r.rest = rest[digits:]
	return rune(unit)
}
