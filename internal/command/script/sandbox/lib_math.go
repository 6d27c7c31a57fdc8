package sandbox

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

// seriesWork is the cost of a function that sums a series.
const seriesWork = 120

func (s *Sandbox) openMath() {
	const radiansPerDegree = math.Pi / 180
	fields := s.functions(map[string]Func{
		"abs":   unary(0, math.Abs),
		"ceil":  unary(0, math.Ceil),
		"floor": unary(0, math.Floor),
		"sqrt":  unary(0, math.Sqrt),
		"deg":   unary(0, func(x float64) float64 { return x / radiansPerDegree }),
		"rad":   unary(0, func(x float64) float64 { return x * radiansPerDegree }),
		"exp":   unary(seriesWork, func(x float64) float64 { return exp(wide{x, 0}).high }),
		"log":   unary(seriesWork, func(x float64) float64 { return logarithm(x, one) }),
		"log10": unary(seriesWork, func(x float64) float64 { return logarithm(x, ln10) }),
		"sin":   unary(seriesWork, func(x float64) float64 { return sine(x, 0).high }),
		"cos":   unary(seriesWork, func(x float64) float64 { return sine(x, 1).high }),
		"tan":   unary(2*seriesWork, func(x float64) float64 { return sine(x, 0).over(sine(x, 1)).high }),
		"asin":  unary(2*seriesWork, func(x float64) float64 { return angle(x, otherLeg(x)) }),
		"acos":  unary(2*seriesWork, func(x float64) float64 { return angle(otherLeg(x), x) }),
		"atan":  unary(2*seriesWork, func(x float64) float64 { return angle(x, 1) }),
		"sinh":  unary(2*seriesWork, func(x float64) float64 { return hyperbolic(x, -1) }),
		"cosh":  unary(2*seriesWork, func(x float64) float64 { return hyperbolic(x, 1) }),
		"tanh":  unary(4*seriesWork, hyperbolicTangent),
		"atan2": binary(func(s *Sandbox, y, x float64) float64 {
			s.Work(2 * seriesWork)
			return angle(y, x)
		}),
		"pow":        binary((*Sandbox).power),
		"fmod":       binary(remainder),
		"mod":        binary(remainder),
		"ldexp":      func(s *Sandbox) int { return s.Return(lua.LNumber(math.Ldexp(s.NumberArg(1), s.intArg(2)))) },
		"frexp":      mathFrexp,
		"modf":       mathModf,
		"max":        extreme(func(x, best float64) bool { return x > best }),
		"min":        extreme(func(x, best float64) bool { return x < best }),
		"random":     mathRandom,
		"randomseed": mathRandomSeed,
	})
	fields["pi"], fields["huge"] = lua.LNumber(math.Pi), lua.LNumber(math.Inf(1))
	s.AddLibrary("math", fields)
}

func unary(work int, f func(float64) float64) Func {
	return func(s *Sandbox) int {
		s.Work(work)
		return s.Return(lua.LNumber(f(s.NumberArg(1))))
	}
}

func binary(f func(s *Sandbox, a, b float64) float64) Func {
	return func(s *Sandbox) int { return s.Return(lua.LNumber(f(s, s.NumberArg(1), s.NumberArg(2)))) }
}

func (s *Sandbox) power(x, y float64) float64 {
	isWhole := y == math.Trunc(y)
	switch {
	case y == 2:
		return x * x
	case x == 2 && isWhole && math.Abs(y) < 2000:
		return math.Ldexp(1, int(y))
	case x == 0 || !finite(x) || !finite(y) || x < 0 && !isWhole:
		return math.Pow(x, y) // a special case, whose result is exact
	}
	s.Work(2 * seriesWork)
	magnitude := exp(ln(math.Abs(x)).times(wide{max(-1e300, min(y, 1e300)), 0})).high
	if x < 0 && y/2 != math.Trunc(y/2) {
		return -magnitude
	}
	return magnitude
}

// remainder takes a step for each bit of the quotient.
func remainder(s *Sandbox, a, b float64) float64 {
	_, dividend := math.Frexp(a)
	_, divisor := math.Frexp(b)
	s.Work(max(dividend-divisor, 0))
	return math.Mod(a, b)
}

func mathFrexp(s *Sandbox) int {
	fraction, exponent := math.Frexp(s.NumberArg(1))
	return s.Return(lua.LNumber(fraction), lua.LNumber(exponent))
}

func mathModf(s *Sandbox) int {
	integer, fraction := math.Modf(s.NumberArg(1))
	if math.IsInf(integer, 0) {
		fraction = 0
	}
	return s.Return(lua.LNumber(integer), lua.LNumber(fraction))
}

func extreme(better func(x, best float64) bool) Func {
	return func(s *Sandbox) int {
		best := s.NumberArg(1)
		for n := 2; n <= s.ArgCount(); n++ {
			if x := s.NumberArg(n); better(x, best) {
				best = x
			}
		}
		return s.Return(lua.LNumber(best))
	}
}

func mathRandom(s *Sandbox) int {
	fraction := float64(s.Random.Uint64()>>11) / (1 << 53)
	low, count := 1.0, s.ArgCount()
	switch count {
	case 0:
		return s.Return(lua.LNumber(fraction))
	case 1:
	case 2:
		low = math.Trunc(s.NumberArg(1))
	default:
		s.Fail("wrong number of arguments")
	}
	high := math.Trunc(s.NumberArg(count))
	if low > high {
		s.badArg(count, "interval is empty")
	}
	return s.Return(lua.LNumber(low + math.Floor(fraction*(high-low+1))))
}

func mathRandomSeed(s *Sandbox) int {
	s.Random.Seed(uint64(Truncate(s.NumberArg(1))), 0)
	return 0
}
