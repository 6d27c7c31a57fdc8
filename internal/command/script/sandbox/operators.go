package sandbox

import (
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// The functions that the rewriter calls in place of operators. No script can spell their names.
const (
	operatorConcat  = "(..)"
	operatorModulo  = "(%)"
	operatorPower   = "(^)"
	operatorTable   = "({})"
	operatorWeigh   = "(weigh)"
	operatorPass    = "(pass)"
	operatorClosure = "(function)"
	operatorBound   = "(for)"
)

func (s *Sandbox) installOperators() {
	for name, f := range map[string]Func{
		operatorConcat: concat,
		// The conversion keeps a processor from fusing the product with the difference.
		operatorModulo:  arithmetic("__mod", func(_ *Sandbox, a, b float64) float64 { return a - float64(math.Floor(a/b)*b) }),
		operatorPower:   arithmetic("__pow", (*Sandbox).power),
		operatorTable:   construct,
		operatorWeigh:   weighOperand,
		operatorPass:    (*Sandbox).ArgCount, // A call is charged for each argument.
		operatorClosure: chargeClosure,
		operatorBound:   loopBound,
	} {
		s.env.RawSetString(name, s.Function(f))
	}
}

// concat joins all its arguments.
func concat(s *Sandbox) int {
	var room [8]string
	parts, size := room[:0], 0
	for i := 1; i <= s.ArgCount(); i++ {
		text, ok := s.ToString(s.Arg(i))
		if !ok {
			return concatObjects(s)
		}
		s.Allocate(len(text))
		parts, size = append(parts, text), size+len(text)
	}
	s.Handle(size)
	return s.Return(s.substring(strings.Join(parts, "")))
}

func concatObjects(s *Sandbox) int {
	right := s.Arg(s.ArgCount())
	for i := s.ArgCount() - 1; i >= 1; i-- {
		left := s.Arg(i)
		a, leftIsText := s.ToString(left)
		b, rightIsText := s.ToString(right)
		switch {
		case !leftIsText:
			right = s.byMetamethod("__concat", left, right, "concatenate", left)
		case !rightIsText:
			right = s.byMetamethod("__concat", left, right, "concatenate", right)
		default:
			s.Allocate(len(a) + len(b))
			right = s.substring(a + b)
		}
	}
	return s.Return(right)
}

// construct makes a Table. Its first argument has a letter for each field up to the
// last that has a key: k for a key and a value, and v for a value. Its second is the
// VM's own list of those keys and values, and of the values that follow.
func construct(s *Sandbox) int {
	if s.ArgCount() == 0 {
		return s.Return(s.NewTable(0))
	}
	shape, items := s.Arg(1).(lua.LString), s.Arg(2).(*lua.LTable)
	t, last := s.NewTable(0), items.MaxN()
	s.Work(2*callWork + len(shape) + last)
	var list []lua.LValue
	for i, field := 1, 0; i <= last || field < len(shape); i, field = i+1, field+1 {
		if field < len(shape) && shape[field] == 'k' {
			s.Set(t, items.RawGetInt(i), items.RawGetInt(i+1))
			i++
		} else {
			list = append(list, items.RawGetInt(i))
		}
	}
	// A nil among the values must not end the list, so each is first set to something else.
	for i := range list {
		s.Set(t, lua.LNumber(i+1), lua.LTrue)
	}
	copy(t.list, list)
	t.trim()
	return s.Return(t)
}

func weighOperand(s *Sandbox) int {
	s.weigh(s.Arg(1))
	return s.Return(s.Arg(1))
}

func chargeClosure(s *Sandbox) int {
	upvalues := s.Arg(1).(*lua.LFunction).Upvalues
	s.Allocate(closureBytes + len(upvalues)*upvalueBytes)
	s.Work(len(upvalues) * (callWork + int(s.budget.surcharge)))
	s.budget.noteUpvalues(upvalues)
	return 1
}

// loopBound converts a string to a number, which the VM does not do in a for loop.
func loopBound(s *Sandbox) int {
	x, ok := s.toNumber(s.Arg(1))
	if !ok {
		s.Fail("'for' initial value, limit and step must be numbers")
	}
	return s.Return(lua.LNumber(x))
}
