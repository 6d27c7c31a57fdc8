package sandbox

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

// jsonOptions are the settings of cjson. Unlike in Redis, they last for one script.
type jsonOptions struct {
	encodeDepth, decodeDepth, precision int
	encodeInvalidNumbers                bool
}

const mostJSONDepth = 1000

var defaultJSONOptions = jsonOptions{encodeDepth: mostJSONDepth, decodeDepth: mostJSONDepth, precision: 14}

// jsonNull is cjson.null.
var jsonNull = &lua.LUserData{Metatable: lua.LNil}

func (s *Sandbox) openJSON() {
	fields := s.functions(map[string]Func{
		"encode":                  jsonEncode,
		"decode":                  jsonDecode,
		"encode_max_depth":        setting(&s.json.encodeDepth, mostJSONDepth),
		"decode_max_depth":        setting(&s.json.decodeDepth, mostJSONDepth),
		"encode_number_precision": setting(&s.json.precision, 14),
		"encode_keep_buffer":      (*Sandbox).ArgCount,
		"encode_invalid_numbers": func(s *Sandbox) int {
			if s.ArgCount() > 0 {
				s.json.encodeInvalidNumbers = lua.LVAsBool(s.Arg(1)) && s.Arg(1) != lua.LString("off")
			}
			return s.Return(lua.LBool(s.json.encodeInvalidNumbers))
		},
	})
	fields["null"] = jsonNull
	s.AddLibrary("cjson", fields)
}

func setting(value *int, most int) Func {
	return func(s *Sandbox) int {
		n := s.optionalInt(1, *value)
		if n < 1 || n > most {
			s.badArg(1, fmt.Sprint("expected integer between 1 and ", most))
		}
		*value = n
		return s.Return(lua.LNumber(n))
	}
}

var jsonEscapes = func() (escapes [256]string) {
	for c := range ' ' {
		escapes[c] = fmt.Sprintf(`\u%04x`, c)
	}
	escapes[0x7f] = `\u007f`
	for letter, c := range jsonEscaped {
		escapes[c] = `\` + string(rune(letter))
	}
	return escapes
}()

// jsonEscaped gives the byte for which a letter stands after a backslash.
var jsonEscaped = map[byte]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func jsonEncode(s *Sandbox) int {
	if s.ArgCount() != 1 {
		s.badArg(1, "expected 1 argument")
	}
	out := builder{s: s}
	out.addJSON(s.Arg(1), 0)
	return s.Return(out.value())
}

func (b *builder) addJSON(v lua.LValue, depth int) {
	s := b.s
	s.Work(2)
	switch v := v.(type) {
	case *lua.LNilType, *lua.LUserData:
		b.add("null")
	case lua.LBool:
		b.add(v.String())
	case lua.LString:
		writeQuoted(b, string(v), &jsonEscapes)
	case lua.LNumber:
		if !finite(float64(v)) && !s.json.encodeInvalidNumbers {
			s.Fail("Cannot serialise number: must not be NaN or Inf")
		}
		s.Work(numberWork)
		b.add(formatNumber(float64(v), s.json.precision))
	case *Table:
		if depth >= s.json.encodeDepth {
			s.Fail(fmt.Sprintf("Cannot serialise, excessive nesting (%d)", depth+1))
		}
		if n := s.arrayLength(v); n > 0 {
			b.addJSONArray(v, n, depth+1)
		} else {
			b.addJSONObject(v, depth+1)
		}
	default:
		s.Fail("Cannot serialise " + v.Type().String() + ": type not supported")
	}
}

// arrayLength returns the greatest key of a table that has only positions, or else 0.
func (s *Sandbox) arrayLength(t *Table) (length int) {
	const alwaysDense = 10
	count := 0
	for key := range s.All(t) {
		if position(key) < 0 {
			return 0
		}
		length, count = max(length, position(key)+1), count+1
	}
	if length > alwaysDense && length > 2*count {
		s.Fail("Cannot serialise table: excessively sparse array")
	}
	return length
}

func (b *builder) addJSONArray(t *Table, length, depth int) {
	separator := byte('[')
	for n := 1; n <= length; n++ {
		b.addByte(separator)
		b.addJSON(t.at(n), depth)
		separator = ','
	}
	b.addByte(']')
}

func (b *builder) addJSONObject(t *Table, depth int) {
	b.addByte('{')
	separator := ""
	for key, value := range b.s.All(t) {
		name, ok := b.s.ToString(key)
		if !ok {
			b.s.Fail("Cannot serialise " + key.Type().String() + ": table key must be a number or string")
		}
		b.add(separator)
		writeQuoted(b, name, &jsonEscapes)
		b.addByte(':')
		b.addJSON(value, depth)
		separator = ","
	}
	b.addByte('}')
}
