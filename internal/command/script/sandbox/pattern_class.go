package sandbox

import "strings"

// cutClass splits a pattern after its first class: a byte, an escape such as %d, or a set in brackets.
func (m *matcher) cutClass(pattern string) (class, rest string) {
	end := 1
	switch pattern[0] {
	case '%':
		if len(pattern) == 1 {
			m.s.Fail("malformed pattern (ends with '%')")
		}
		end = 2
	case '[':
		if strings.HasPrefix(pattern, "[^") {
			end++
		}
		// The first byte of a set may be a closing bracket.
		for first := end; end < len(pattern) && (end == first || pattern[end] != ']'); end++ {
			if pattern[end] == '%' {
				end++
			}
		}
		m.s.Handle(end)
		if end >= len(pattern) {
			m.s.Fail("malformed pattern (missing ']')")
		}
		end++
	}
	return pattern[:end], pattern[end:]
}

// has reports whether the text has a byte of the class at an offset.
func (m *matcher) has(class string, at int) bool {
	m.s.Work(1 + len(class)/bytesPerWork)
	return at < len(m.text) && inClass(class, m.text[at])
}

func inClass(class string, c byte) bool {
	switch class[0] {
	case '.':
		return true
	case '%':
		return inNamedClass(class[1], c)
	case '[':
		set, negated := strings.CutPrefix(class[1:len(class)-1], "^")
		return inSet(set, c) != negated
	}
	return class[0] == c
}

func inSet(set string, c byte) (found bool) {
	for set != "" && !found {
		switch {
		case set[0] == '%' && len(set) > 1:
			found, set = inNamedClass(set[1], c), set[2:]
		case len(set) > 2 && set[1] == '-':
			found, set = set[0] <= c && c <= set[2], set[3:]
		default:
			found, set = set[0] == c, set[1:]
		}
	}
	return found
}

const caseBit = 'a' - 'A'

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|caseBit && c|caseBit <= 'z' }

// inNamedClass reports whether c matches % and a name. A capital names the complement.
func inNamedClass(name, c byte) (found bool) {
	switch name | caseBit {
	case 'a':
		found = isLetter(c)
	case 'c':
		found = c < ' ' || c == 0x7f
	case 'd':
		found = isDigit(c)
	case 'l':
		found = 'a' <= c && c <= 'z'
	case 'p':
		found = ' ' < c && c < 0x7f && !isLetter(c) && !isDigit(c)
	case 's':
		found = strings.IndexByte(spaces, c) >= 0
	case 'u':
		found = 'A' <= c && c <= 'Z'
	case 'w':
		found = isLetter(c) || isDigit(c)
	case 'x':
		found = isDigit(c) || 'a' <= c|caseBit && c|caseBit <= 'f'
	case 'z':
		found = c == 0
	default:
		return name == c
	}
	return found == (name&caseBit != 0)
}
