package sandbox

import "math"

// The last digits of math.Exp, math.Log, math.Pow and their like differ from one
// processor to another, which would give nodes different scores. These functions use
// only operations that IEEE 754 defines exactly. They work at twice the precision, so
// nearly all their results are correctly rounded, as those of Redis's C library are.

// A wide is the exact sum of two floats, of which high is the nearest to that sum.
type wide struct{ high, low float64 }

var (
	one    = wide{1, 0}
	ln2    = wide{0.6931471805599453, 2.3190468138462996e-17}
	ln10   = wide{2.302585092994046, -2.1707562233822494e-16}
	halfPi = wide{1.5707963267948966, 6.123233995736766e-17}
)

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func whole(n int) wide { return wide{float64(n), 0} }

func exactSum(a, b float64) wide {
	sum := a + b
	fromB := sum - a
	return wide{sum, (a - (sum - fromB)) + (b - fromB)}
}

func (a wide) plus(b wide) wide {
	sum := exactSum(a.high, b.high)
	return exactSum(sum.high, sum.low+a.low+b.low)
}

func (a wide) minus(b wide) wide { return a.plus(wide{-b.high, -b.low}) }

func (a wide) times(b wide) wide {
	product := float64(a.high * b.high) // The conversion forbids fusing it with a sum.
	rest := math.FMA(a.high, b.high, -product)
	return exactSum(product, math.FMA(a.high, b.low, math.FMA(a.low, b.high, rest)))
}

func (a wide) over(b wide) wide {
	quotient := a.high / b.high
	return exactSum(quotient, a.minus(b.times(wide{quotient, 0})).high/b.high)
}

// series sums terms from the first on, each of which is the one before times a ratio.
func series(first wide, ratio func(n int) wide) wide {
	sum, term := first, first
	for n := 1; math.Abs(term.high) > math.Abs(sum.high)*0x1p-80; n++ {
		term = term.times(ratio(n))
		sum = sum.plus(term)
	}
	return sum
}

func exp(x wide) wide {
	if math.IsNaN(x.high) || math.Abs(x.high) > 750 {
		return wide{math.Exp(x.high), 0} // NaN, zero or infinity
	}
	doublings := int(math.Round(x.high / ln2.high))
	rest := x.minus(ln2.times(whole(doublings)))
	sum := series(one, func(n int) wide { return rest.over(whole(n)) })
	return wide{math.Ldexp(sum.high, doublings), math.Ldexp(sum.low, doublings)}
}

// ln takes a finite number above zero.
func ln(x float64) wide {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = math.Ldexp(fraction, 1), exponent-1
	}
	z := exactSum(fraction, -1).over(exactSum(fraction, 1))
	square := z.times(z)
	sum := series(z.plus(z), func(n int) wide { return square.times(whole(2*n - 1)).over(whole(2*n + 1)) })
	return sum.plus(ln2.times(whole(exponent)))
}

func logarithm(x float64, lnOfBase wide) float64 {
	if !finite(x) || x <= 0 {
		return math.Log(x) // NaN or an infinity
	}
	return ln(x).over(lnOfBase).high
}

// sine returns the sine of x and that many right angles. Above 2^40 it is not accurate.
func sine(x float64, rightAngles int64) wide {
	if !finite(x) {
		return wide{math.NaN(), 0}
	}
	if fraction, exponent := math.Frexp(x); exponent > 50 {
		x = math.Ldexp(fraction, 50)
	}
	turns := math.Round(x / halfPi.high)
	rest := wide{x, 0}.minus(halfPi.times(wide{turns, 0}))
	square, quadrant := rest.times(rest), int((int64(turns)+rightAngles)&3)
	first, power := rest, 1
	if quadrant%2 == 1 {
		first, power = one, 0
	}
	sum := series(first, func(n int) wide { return square.over(whole(-(2*n + power) * (2*n + power - 1))) })
	return sum.times(whole(1 - quadrant&2))
}

// angle is atan2, by Euler's series.
func angle(y, x float64) float64 {
	if math.IsNaN(x) || math.IsNaN(y) {
		return math.NaN()
	}
	if x == 0 || y == 0 || !finite(x) || !finite(y) {
		return math.Atan2(y, x) // a multiple of π/4
	}
	z := wide{min(math.Abs(x), math.Abs(y)), 0}.over(wide{max(math.Abs(x), math.Abs(y)), 0})
	divisor := one.plus(z.times(z))
	ratio := z.times(z).over(divisor)
	sum := series(z.over(divisor), func(n int) wide { return ratio.times(whole(2 * n)).over(whole(2*n + 1)) })
	if math.Abs(y) > math.Abs(x) {
		sum = halfPi.minus(sum)
	}
	if x < 0 {
		sum = halfPi.plus(halfPi).minus(sum)
	}
	return math.Copysign(sum.high, y)
}

// otherLeg returns the other leg of a right triangle whose hypotenuse is 1.
func otherLeg(x float64) float64 { return math.Sqrt((1 - x) * (1 + x)) }

// hyperbolic is cosh if sign is 1, and sinh if it is -1.
func hyperbolic(x float64, sign int) float64 {
	const tiny, large = 0x1p-27, 40
	rising, falling := exp(wide{x, 0}), exp(wide{-x, 0}).times(whole(sign))
	switch {
	case sign < 0 && math.Abs(x) < tiny:
		return x
	case x > large:
		return rising.high / 2
	case x < -large:
		return float64(sign) * exp(wide{-x, 0}).high / 2
	}
	return rising.plus(falling).high / 2
}

func hyperbolicTangent(x float64) float64 {
	const large = 20
	if math.Abs(x) > large {
		return math.Copysign(1, x)
	}
	return hyperbolic(x, -1) / hyperbolic(x, 1)
}
