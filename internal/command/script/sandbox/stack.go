package sandbox

import (
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"
)

// ArgCount returns how many arguments a Func has.
func (s *Sandbox) ArgCount() int { return s.vm.GetTop() }

// Arg returns an argument of a Func, counted from 1, or nil.
func (s *Sandbox) Arg(n int) lua.LValue { return s.vm.Get(n) }

// argsFrom returns argument n and those after it.
func (s *Sandbox) argsFrom(n int) []lua.LValue {
	args := make([]lua.LValue, max(s.ArgCount()-n+1, 0))
	for i := range args {
		args[i] = s.Arg(n + i)
	}
	return args
}

// Return pushes the results of a Func, and returns their number.
func (s *Sandbox) Return(results ...lua.LValue) int {
	for _, result := range results {
		s.vm.Push(result)
	}
	return len(results)
}

// Raise raises a value as an error.
func (s *Sandbox) Raise(value lua.LValue) {
	if text, ok := value.(lua.LString); ok {
		s.Allocate(len(text)) // The VM copies it.
	}
	s.vm.Error(value, 0)
}

// Fail raises a message, behind the script's line.
func (s *Sandbox) Fail(message string) { s.failAt(s.innermostPlace(), message) }

func (s *Sandbox) failAt(place, message string) {
	if place != "" {
		message = place + ": " + message
	}
	s.Raise(lua.LString(message))
}

func (s *Sandbox) badArg(n int, why string) {
	s.Fail(fmt.Sprintf("bad argument #%d (%s)", n, why))
}

func (s *Sandbox) wrongType(n int, want string) {
	got := "no value"
	if n <= s.ArgCount() {
		got = s.Arg(n).Type().String()
	}
	s.badArg(n, want+" expected, got "+got)
}

func (s *Sandbox) anyArg(n int) lua.LValue {
	if n > s.ArgCount() {
		s.badArg(n, "value expected")
	}
	return s.Arg(n)
}

func (s *Sandbox) firstTableArg() *Table {
	t, ok := s.Arg(1).(*Table)
	if !ok {
		s.wrongType(1, "table")
	}
	return t
}

// StringArg returns an argument that is a string or a number.
func (s *Sandbox) StringArg(n int) string {
	text, ok := s.ToString(s.Arg(n))
	if !ok {
		s.wrongType(n, "string")
	}
	return text
}

// NumberArg returns an argument that is a number, or a string that spells one.
func (s *Sandbox) NumberArg(n int) float64 {
	x, ok := s.toNumber(s.Arg(n))
	if !ok {
		s.wrongType(n, "number")
	}
	return x
}

// intArg returns a number without its fraction, and within a range where sums of two do not overflow.
func (s *Sandbox) intArg(n int) int {
	const most = math.MaxInt32 / 2
	x := s.NumberArg(n)
	if math.IsNaN(x) {
		return 0
	}
	return int(max(-most, min(x, most)))
}

func (s *Sandbox) optionalInt(n, otherwise int) int {
	if s.Arg(n) == lua.LNil {
		return otherwise
	}
	return s.intArg(n)
}

// makeRoom charges for n results that a Func is about to push.
func (s *Sandbox) makeRoom(n int, otherwise string) {
	const mostResults = 8000
	if n > mostResults {
		s.Fail(otherwise)
	}
	s.Work(max(n, 0))
}
