package number

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		kind       Type
		text, want string
		fit        Fit
	}{
		{Int, "+5", "5", Fits},
		{Int, "007", "7", Fits},
		{Int, "5.0", "5", Fits},
		{Int, "1.0E10", "10000000000", Fits},
		{Int, "-0", "0", Fits},
		{Int, "0e999999999", "0", Fits},
		{Int, "-9223372036854775807", "-9223372036854775807", Fits},
		{Int, "-9223372036854775808", "", TooLarge},
		{Int, "1e999999999", "", TooLarge},
		{Int, "1e99999999999999999999999", "", TooLarge},
		{Int, "1e-999999999", "", TooPrecise},
		{Int, ".5", "", TooPrecise},
		{2, ".9", "0.90", Fits},
		{2, "-5e-2", "-0.05", Fits},
		{2, "0.001", "", TooPrecise},
		{9, "9223372036.854775807", "9223372036.854775807", Fits},
		{9, "9223372036.854775808", "", TooLarge},
		{Float, "-0.0", "0", Fits},
		{Float, "1e999", "", TooLarge},
	} {
		word, fit := c.kind.Parse([]byte(c.text))
		if got := string(Value{word, c.kind}.Append(nil)); fit != c.fit || fit == Fits && got != c.want {
			t.Errorf("%s %q: got %s with fit %d, want %s with %d", c.kind, c.text, got, fit, c.want, c.fit)
		}
	}
	for _, text := range []string{"", "-", ".", "e5", "1e", "1e+", " 1", "1 ", "1,5", "1_0", "0x10", "inf", "nan", "--1", "１"} {
		for _, kind := range []Type{Int, 2, Float} {
			if _, fit := kind.Parse([]byte(text)); fit != NotANumber {
				t.Errorf("%s %q: fit %d, want NotANumber", kind, text, fit)
			}
		}
	}
}

func TestParseAndFloorAgreeWithBigNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	most := big.NewRat(math.MaxInt64, 1)
	for range 50000 {
		kind := Type(r.IntN(MaxDigits + 1))
		text := fmt.Sprintf("%s%d.%de%d", "+-"[r.IntN(2):][:1], r.Uint64()>>r.IntN(65), r.Uint64()>>r.IntN(200), r.IntN(30)-15)
		units, _ := new(big.Rat).SetString(text)
		units.Mul(units, big.NewRat(int64(powersOfTen[kind]), 1))
		floor := new(big.Int).Div(units.Num(), units.Denom())
		inRange := new(big.Rat).Abs(units).Cmp(most) <= 0

		word, fit := kind.Parse([]byte(text))
		if fits := inRange && units.IsInt(); fits != (fit == Fits) || fits && word != floor.Int64() {
			t.Fatalf("%s %s: got %d with fit %d", kind, text, word, fit)
		}
		if got, equal := kind.Floor(Bound{Text: []byte(text)}); inRange && got != floor.Int64() || equal != (fit == Fits) {
			t.Fatalf("%s %s: Floor = %d, %v, want %s", kind, text, got, equal, floor)
		}
	}
}

func TestAddRefusesWhatLeavesTheRange(t *testing.T) {
	huge := FloatValue(math.MaxFloat64).Word
	for _, c := range []struct {
		kind Type
		a, b int64
		ok   bool
	}{
		{Int, math.MaxInt64, 0, true},
		{Int, math.MaxInt64, 1, false},
		{Int, -math.MaxInt64, -1, false},
		{Int, -math.MaxInt64, -math.MaxInt64, false},
		{Int, -math.MaxInt64, math.MaxInt64, true},
		{Float, huge, huge, false},
		{Float, huge, FloatValue(1).Word, true},
	} {
		if _, ok := c.kind.Add(c.a, c.b); ok != c.ok {
			t.Errorf("%s: %d + %d fits: %v", c.kind, c.a, c.b, ok)
		}
	}
}

func TestAppendFloatLaysDigitsOutAsRedisDoes(t *testing.T) {
	for f, want := range map[float64]string{
		1e18: "1000000000000000000", 5e18: "5e+18", 1e-7: "1e-7", 0.1: "0.1", -12345.678: "-12345.678",
		0.000123: "0.000123", 1.5e300: "1.5e+300", math.Inf(-1): "-inf",
	} {
		if got := string(AppendFloat(nil, f)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFloatsReadBackAndOrderAsTheirWords(t *testing.T) {
	r, last := rand.New(rand.NewPCG(3, 4)), 0.0
	for i := range 50000 {
		f := math.Float64frombits(r.Uint64())
		if i%2 == 0 || math.IsNaN(f) {
			f = r.NormFloat64() * math.Pow10(r.IntN(40)-15)
		}
		v := FloatValue(f)
		if back, err := strconv.ParseFloat(string(v.Append(nil)), 64); err != nil || back != f {
			t.Fatalf("%v is printed as %s", f, v.Append(nil))
		}
		if cmp.Compare(v.Word, FloatValue(last).Word) != cmp.Compare(f, last) {
			t.Fatalf("the words of %v and %v are out of order", f, last)
		}
		last = f
	}
}
