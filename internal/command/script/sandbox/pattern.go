package sandbox

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const (
	mostCaptures     = 32
	mostPatternDepth = 1000

	// These stand for the end of a capture.
	stillOpen    = -1
	onlyPosition = -2
)

// A matcher matches one of Lua's patterns by backtracking, and charges for each step.
type matcher struct {
	s             *Sandbox
	text, pattern string
	anchored      bool

	start, end int // of the match
	captures   []span
}

type span struct{ start, end int }

func (s *Sandbox) newMatcher(text, pattern string) *matcher {
	pattern, anchored := strings.CutPrefix(pattern, "^")
	return &matcher{s: s, text: text, pattern: pattern, anchored: anchored}
}

// search finds the first match that starts at an offset or later.
func (m *matcher) search(from int) bool {
	for m.start = from; m.start <= len(m.text); m.start++ {
		m.captures = m.captures[:0]
		if matched := m.match(m.start, m.pattern, 0); matched || m.anchored {
			return matched
		}
	}
	return false
}

// match reports whether the rest of a pattern matches at an offset, and if so sets m.end.
func (m *matcher) match(at int, pattern string, depth int) bool {
	if depth > mostPatternDepth {
		m.s.Fail("pattern too complex")
	}
	for at >= 0 {
		m.s.Work(1)
		switch {
		case pattern == "" || pattern == "$":
			m.end = at
			return pattern == "" || at == len(m.text)
		case strings.HasPrefix(pattern, "()"):
			return m.openCapture(span{at, onlyPosition}, pattern[2:], depth)
		case pattern[0] == '(':
			return m.openCapture(span{at, stillOpen}, pattern[1:], depth)
		case pattern[0] == ')':
			return m.closeCapture(at, pattern[1:], depth)
		case strings.HasPrefix(pattern, "%b"):
			at, pattern = m.balanced(at, pattern[2:])
		case strings.HasPrefix(pattern, "%f"):
			at, pattern = m.frontier(at, pattern[2:])
		case len(pattern) > 1 && pattern[0] == '%' && isDigit(pattern[1]):
			at, pattern = m.again(at, int(pattern[1])-'1'), pattern[2:]
		default:
			class, rest := m.cutClass(pattern)
			if rest != "" && strings.IndexByte("?*+-", rest[0]) >= 0 {
				return m.repeated(at, class, rest[0], rest[1:], depth)
			}
			if !m.has(class, at) {
				return false
			}
			at, pattern = at+1, rest
		}
	}
	return false
}

func (m *matcher) repeated(at int, class string, quantifier byte, rest string, depth int) bool {
	if quantifier == '-' {
		for ; !m.match(at, rest, depth+1); at++ {
			if !m.has(class, at) {
				return false
			}
		}
		return true
	}
	end := at
	for (quantifier != '?' || end == at) && m.has(class, end) {
		end++
	}
	if quantifier == '+' {
		at++
	}
	for ; end >= at; end-- {
		if m.match(end, rest, depth+1) {
			return true
		}
	}
	return false
}

func (m *matcher) openCapture(capture span, rest string, depth int) bool {
	if len(m.captures) == mostCaptures {
		m.s.Fail("too many captures")
	}
	m.captures = append(m.captures, capture)
	if m.match(capture.start, rest, depth+1) {
		return true
	}
	m.captures = m.captures[:len(m.captures)-1]
	return false
}

func (m *matcher) closeCapture(at int, rest string, depth int) bool {
	i := len(m.captures) - 1
	for i >= 0 && m.captures[i].end != stillOpen {
		i--
	}
	if i < 0 {
		m.s.Fail("invalid pattern capture")
	}
	m.captures[i].end = at
	if m.match(at, rest, depth+1) {
		return true
	}
	m.captures[i].end = stillOpen
	return false
}

// balanced, frontier and again return the offset after their item, or -1 if it does not match.
func (m *matcher) balanced(at int, pattern string) (end int, rest string) {
	if len(pattern) < 2 {
		m.s.Fail("unbalanced pattern")
	}
	if at == len(m.text) || m.text[at] != pattern[0] {
		return -1, ""
	}
	for open := 1; at+1 < len(m.text); {
		m.s.Work(1)
		at++
		switch m.text[at] {
		case pattern[1]:
			open--
		case pattern[0]:
			open++
		}
		if open == 0 {
			return at + 1, pattern[2:]
		}
	}
	return -1, ""
}

func (m *matcher) frontier(at int, pattern string) (end int, rest string) {
	if !strings.HasPrefix(pattern, "[") {
		m.s.Fail("missing '[' after '%f' in pattern")
	}
	class, rest := m.cutClass(pattern)
	var before, after byte
	if at > 0 {
		before = m.text[at-1]
	}
	if at < len(m.text) {
		after = m.text[at]
	}
	if inClass(class, before) || !inClass(class, after) {
		return -1, ""
	}
	return at, rest
}

func (m *matcher) again(at, capture int) (end int) {
	if capture < 0 || capture >= len(m.captures) || m.captures[capture].end < 0 {
		m.s.Fail("invalid capture index")
	}
	text := m.text[m.captures[capture].start:m.captures[capture].end]
	m.s.Handle(len(text))
	if !strings.HasPrefix(m.text[at:], text) {
		return -1
	}
	return at + len(text)
}

// capture returns a capture of the match. Without any, the first is the whole match.
func (m *matcher) capture(i int) lua.LValue {
	switch {
	case i == 0 && len(m.captures) == 0:
		return m.s.substring(m.text[m.start:m.end])
	case i >= len(m.captures):
		m.s.Fail("invalid capture index")
	case m.captures[i].end == stillOpen:
		m.s.Fail("unfinished capture")
	case m.captures[i].end == onlyPosition:
		return lua.LNumber(m.captures[i].start + 1)
	}
	return m.s.substring(m.text[m.captures[i].start:m.captures[i].end])
}

func (m *matcher) pushCaptures(atLeast int) int {
	n := max(len(m.captures), atLeast)
	for i := range n {
		m.s.vm.Push(m.capture(i))
	}
	return n
}
