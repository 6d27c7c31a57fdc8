package sandbox

import (
	"fmt"
	"math"
	"strings"
)

// A directive is what follows a % in the first argument of string.format.
type directive struct {
	flags            string
	width, precision int // -1 if there is no precision
	verb             byte
}

func stringFormat(s *Sandbox) int {
	out, arg := builder{s: s}, 1
	for format := s.StringArg(1); format != ""; {
		s.Work(1)
		text, rest, found := strings.Cut(format, "%")
		out.add(text)
		switch {
		case !found:
			format = ""
		case strings.HasPrefix(rest, "%"):
			out.addByte('%')
			format = rest[1:]
		default:
			var d directive
			d, format = s.cutDirective(rest)
			arg++
			d.write(&out, arg)
		}
	}
	return s.Return(out.value())
}

func (s *Sandbox) cutDirective(format string) (d directive, rest string) {
	const flags = "-+ #0"
	rest = strings.TrimLeft(format, flags)
	d.flags, d.precision = format[:len(format)-len(rest)], -1
	if len(d.flags) > len(flags) {
		s.Fail("invalid format (repeated flags)")
	}
	d.width, rest = s.cutWidth(rest)
	if strings.HasPrefix(rest, ".") {
		d.precision, rest = s.cutWidth(rest[1:])
	}
	if rest == "" {
		s.Fail("invalid option '%' to 'format'")
	}
	d.verb = rest[0]
	return d, rest[1:]
}

func (s *Sandbox) cutWidth(format string) (width int, rest string) {
	for digits := 0; format != "" && isDigit(format[0]); digits++ {
		if digits == 2 {
			s.Fail("invalid format (width or precision too long)")
		}
		width, format = 10*width+int(format[0]-'0'), format[1:]
	}
	return width, format
}

func (d directive) write(out *builder, arg int) {
	s := out.s
	s.Work(2 * numberWork)
	switch d.verb {
	case 'd', 'i':
		out.add(fmt.Sprintf(d.goFormat('d'), Truncate(s.NumberArg(arg))))
	case 'u':
		out.add(fmt.Sprintf(d.goFormat('d'), unsigned(s.NumberArg(arg))))
	case 'o', 'x', 'X':
		out.add(fmt.Sprintf(d.goFormat(d.verb), unsigned(s.NumberArg(arg))))
	case 'e', 'E', 'f', 'g', 'G':
		d.writeFloat(out, s.NumberArg(arg))
	case 'c':
		d.writePadded(out, string([]byte{byte(s.intArg(arg))}))
	case 's':
		text := s.StringArg(arg)
		if d.precision >= 0 {
			text = text[:min(len(text), d.precision)]
		}
		d.writePadded(out, text)
	case 'q':
		writeQuoted(out, s.StringArg(arg), &luaEscapes)
	default:
		s.Fail("invalid option '%" + string([]byte{d.verb}) + "' to 'format'")
	}
}

func unsigned(x float64) uint64 {
	if x >= 1<<63 && x < 1<<64 {
		return uint64(x)
	}
	return uint64(Truncate(x))
}

func (d directive) goFormat(verb byte) string {
	format := "%" + d.flags
	if d.width > 0 {
		format += fmt.Sprint(d.width)
	}
	if d.precision >= 0 {
		format += fmt.Sprint(".", d.precision)
	}
	return format + string(rune(verb))
}

func (d directive) writeFloat(out *builder, x float64) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		d.writePadded(out, formatNumber(x, 1))
		return
	}
	if d.precision < 0 {
		d.precision = 6
	}
	_, exponent := math.Frexp(x)
	out.s.Work(d.precision + max(exponent, -exponent)) // The exact digits take long division.
	out.add(fmt.Sprintf(d.goFormat(d.verb), x))
}

// writePadded counts bytes, where package fmt would count characters.
func (d directive) writePadded(out *builder, text string) {
	if strings.Contains(d.flags, "-") {
		out.add(text)
		out.pad(' ', d.width-len(text))
	} else {
		out.pad(' ', d.width-len(text))
		out.add(text)
	}
}

var luaEscapes = [256]string{'"': `\"`, '\\': `\\`, '\n': "\\\n", '\r': `\r`, 0: `\000`}

func writeQuoted(out *builder, text string, escapes *[256]string) {
	out.addByte('"')
	for i := range len(text) {
		if escape := escapes[text[i]]; escape != "" {
			out.add(escape)
		} else {
			out.addByte(text[i])
		}
	}
	out.addByte('"')
}
