// Package glob matches the patterns of Redis's KEYS and SCAN MATCH.
//
//	?       any one byte
//	*       any run of bytes
//	[a-cx]  one byte of a class; [^a-cx] one byte outside it
//	\x      the byte x, also inside a class
//
// As in Redis, no pattern is malformed: a class that is never closed runs to
// the end of the pattern, and a backslash at the end stands for itself.
package glob

// Match reports whether all of text matches pattern. It allocates nothing, and
// takes at most len(pattern) × len(text) steps.
func Match[P, T ~string | ~[]byte](pattern P, text T) bool {
	if len(text) == 0 {
		// Redis matches the empty name by a lone star, but not by several.
		return len(pattern) == 0 || len(pattern) == 1 && pattern[0] == '*'
	}
	// Only the latest star is ever retried: whatever an earlier one could
	// swallow in addition, the latest can swallow too.
	afterStar, swallowed := -1, 0
	p := 0
	for t := 0; t < len(text); {
		if p < len(pattern) {
			if pattern[p] == '*' {
				p++
				if p == len(pattern) {
					return true
				}
				afterStar, swallowed = p, t
				continue
			}
			if next, ok := matchByte(pattern, p, text[t]); ok {
				p, t = next, t+1
				continue
			}
		}
		if afterStar < 0 {
			return false
		}
		swallowed++
		p, t = afterStar, swallowed
	}
	for p < len(pattern) && pattern[p] == '*' {
		p++
	}
	return p == len(pattern)
}

// matchByte reports whether the element at pattern[p], which is no star,
// admits b, and where the next element starts.
func matchByte[P ~string | ~[]byte](pattern P, p int, b byte) (next int, ok bool) {
	switch c := pattern[p]; {
	case c == '?':
		return p + 1, true
	case c == '[':
		return matchClass(pattern, p+1, b)
	case c == '\\' && p+1 < len(pattern):
		return p + 2, pattern[p+1] == b
	default:
		return p + 1, c == b
	}
}

// matchClass is matchByte for a class whose opening bracket precedes p.
func matchClass[P ~string | ~[]byte](pattern P, p int, b byte) (next int, ok bool) {
	negated := p < len(pattern) && pattern[p] == '^'
	if negated {
		p++
	}
	for p < len(pattern) {
		switch c := pattern[p]; {
		case c == '\\' && p+1 < len(pattern):
			ok = ok || pattern[p+1] == b
			p += 2
		case c == ']':
			return p + 1, ok != negated
		case p+2 < len(pattern) && pattern[p+1] == '-':
			end := pattern[p+2]
			ok = ok || min(c, end) <= b && b <= max(c, end)
			p += 3
		default:
			ok = ok || c == b
			p++
		}
	}
	return p, ok != negated
}
