package sandbox

import (
	"iter"
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// openStruct adds the library that packs numbers and strings into bytes, with the
// sizes and the byte order of x86-64. It has no alignment, which is the option !.
func (s *Sandbox) openStruct() {
	s.AddLibrary("struct", s.functions(map[string]Func{"pack": structPack, "unpack": structUnpack, "size": structSize}))
}

// A packedField is one option of a format.
type packedField struct {
	option    byte
	size      int
	bigEndian bool
}

var packedSizes = map[byte]int{'b': 1, 'B': 1, 'h': 2, 'H': 2, 'i': 4, 'I': 4, 'l': 8, 'L': 8, 'T': 8, 'f': 4, 'd': 8, 'x': 1, 'c': 1, 's': 0}

// packedFields yields the fields of the format in the first argument.
func (s *Sandbox) packedFields() iter.Seq[packedField] {
	return func(yield func(packedField) bool) {
		bigEndian := false
		for format := s.StringArg(1); format != ""; {
			s.Work(callWork)
			option := format[0]
			format = format[1:]
			size, known := packedSizes[option]
			switch {
			case option == '<' || option == '>':
				bigEndian = option == '>'
				continue
			case option == ' ':
				continue
			case !known:
				s.badArg(1, "invalid format option '"+string([]byte{option})+"'")
			case strings.IndexByte("iIc", option) >= 0 && format != "" && isDigit(format[0]):
				for size = 0; format != "" && isDigit(format[0]); format = format[1:] {
					s.Work(1)
					size = min(10*size+int(format[0]-'0'), mostMemory)
				}
				if option != 'c' && (size < 1 || size > 8) {
					s.badArg(1, "an integer has 1 to 8 bytes")
				}
			}
			if !yield(packedField{option, size, bigEndian}) {
				return
			}
		}
	}
}

func structSize(s *Sandbox) int {
	var size lua.LNumber
	for field := range s.packedFields() {
		if field.size == 0 {
			s.badArg(1, "options 's' and 'c0' have no fixed size")
		}
		size += lua.LNumber(field.size)
	}
	return s.Return(size)
}

func structPack(s *Sandbox) int {
	out, arg := builder{s: s}, 1
	for field := range s.packedFields() {
		if field.option == 'x' {
			out.addByte(0)
			continue
		}
		arg++
		switch {
		case field.option == 's':
			out.add(s.StringArg(arg))
			out.addByte(0)
		case field.option != 'c':
			field.packNumber(&out, s.NumberArg(arg))
		case field.size == 0:
			out.add(s.StringArg(arg))
		case len(s.StringArg(arg)) < field.size:
			s.badArg(arg, "string too short")
		default:
			out.add(s.StringArg(arg)[:field.size])
		}
	}
	return s.Return(out.value())
}

func (f packedField) packNumber(out *builder, x float64) {
	if math.IsNaN(x) {
		x = math.NaN() // Its bits depend on the processor that made it.
	}
	word := unsigned(x)
	switch f.option {
	case 'f':
		word = uint64(math.Float32bits(float32(x)))
	case 'd':
		word = math.Float64bits(x)
	}
	for i := range f.size {
		out.addByte(byte(word >> (8 * i)))
	}
	if f.bigEndian {
		slices.Reverse(out.text[len(out.text)-f.size:])
	}
}

func (f packedField) unpackNumber(data []byte) lua.LNumber {
	if !f.bigEndian {
		slices.Reverse(data)
	}
	var word uint64
	for _, b := range data {
		word = word<<8 | uint64(b)
	}
	switch unused := 64 - 8*f.size; f.option {
	case 'f':
		return lua.LNumber(math.Float32frombits(uint32(word)))
	case 'd':
		return lua.LNumber(math.Float64frombits(word))
	case 'b', 'h', 'i', 'l':
		return lua.LNumber(int64(word<<unused) >> unused)
	}
	return lua.LNumber(word)
}

func structUnpack(s *Sandbox) int {
	data, at, args := s.StringArg(2), s.optionalInt(3, 1)-1, s.ArgCount()
	if at < 0 || at > len(data) {
		s.badArg(3, "offset is out of range")
	}
	for field := range s.packedFields() {
		size := field.size
		if field.option == 's' {
			size = strings.IndexByte(data[at:], 0) + 1
			if size == 0 {
				s.Handle(len(data))
				s.Fail("unfinished string in data")
			}
			s.Handle(size)
		} else if size == 0 { // c0 takes its length from the value before it.
			if s.ArgCount() == args {
				s.Fail("format 'c0' needs a previous size")
			}
			size = s.intArg(s.ArgCount())
			s.vm.Pop(1)
		}
		if size < 0 || size > len(data)-at {
			s.badArg(2, "data string too short")
		}
		switch part := data[at : at+size]; field.option {
		case 'x':
		case 's':
			s.vm.Push(s.substring(part[:size-1]))
		case 'c':
			s.vm.Push(s.substring(part))
		default:
			s.vm.Push(field.unpackNumber([]byte(part)))
		}
		at += size
	}
	s.vm.Push(lua.LNumber(at + 1))
	return s.ArgCount() - args
}
