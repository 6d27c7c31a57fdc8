package sortkey

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// randomWord favours the words at which a code changes its length.
func randomWord(r *rand.Rand) int64 {
	var word int64
	switch r.IntN(6) {
	case 0:
		return number.Unset
	case 1:
		word = math.MaxInt64 - r.Int64N(3)
	case 2:
		word = 1<<r.IntN(63) - 1 + r.Int64N(3)
	case 3:
		word = r.Int64() >> r.IntN(63)
	default:
		word = r.Int64N(4)
	}
	return word * (1 - 2*r.Int64N(2))
}

// exactly returns a term's value, or nil if it is unset.
func exactly(t Term, row []int64) *big.Rat {
	divisor := int64(1)
	if t.Kind == Ratio {
		divisor = row[t.Divisor]
	}
	if row[t.Word] == number.Unset || divisor <= 0 {
		return nil
	}
	return big.NewRat(row[t.Word], divisor)
}

func compareExactly(o Order, a, b []int64) int {
	for _, t := range o {
		switch x, y := exactly(t, a), exactly(t, b); {
		case x == nil && y == nil:
		case x == nil:
			return 1
		case y == nil:
			return -1
		case x.Cmp(y) != 0 && t.Desc:
			return y.Cmp(x)
		case x.Cmp(y) != 0:
			return x.Cmp(y)
		}
	}
	return 0
}

func TestOrderIsExactAndKeysAgreeWithIt(t *testing.T) {
	const words = 4
	r := rand.New(rand.NewPCG(1, 2))
	for range 200000 {
		o := make(Order, 1+r.IntN(4))
		for i := range o {
			o[i] = Term{Word: r.IntN(words), Divisor: r.IntN(words), Kind: Kind(r.IntN(int(Ratio) + 1)), Desc: r.IntN(2) == 0}
		}
		a, b := make([]int64, words), make([]int64, words)
		for i := range a {
			a[i], b[i] = randomWord(r), randomWord(r)
			if r.IntN(2) == 0 {
				b[i] = a[i]
			}
		}
		want := compareExactly(o, a, b)
		if got := o.Compare(a, b); got != want {
			t.Fatalf("%+v: Compare(%v, %v) = %d, want %d", o, a, b, got, want)
		}
		ka, kb := o.Key(a).Low(), o.Key(b).Low()
		if want < 0 && ka > kb || want > 0 && ka < kb || want == 0 && ka != kb {
			t.Fatalf("%+v: %v and %v compare as %d, but have keys %x and %x", o, a, b, want, ka, kb)
		}
		named := o.Key(a).Then([]byte{byte(r.Uint32())}).Low()
		if prefix := o[:r.IntN(len(o)+1)].Key(a); named < prefix.Low() || named > prefix.High() {
			t.Fatalf("%+v: the key of %v is outside the range of its first terms", o, a)
		}
	}
}

func TestKeyTellsApartTheLastOfThreeUsualTerms(t *testing.T) {
	o := Order{{Word: 0, Desc: true}, {Word: 1}, {Word: 2}}
	if o.Key([]int64{999999, 999, 98}).Low() >= o.Key([]int64{999999, 999, 99}).Low() {
		t.Error("the keys do not differ")
	}
}

func TestDistinctTermEndsTheKeyUnlessUnset(t *testing.T) {
	o := Order{{Word: 0, Kind: Distinct}, {Word: 1}}
	if o.Key([]int64{5, 1}) != o.Key([]int64{5, 2}) {
		t.Error("a term after a distinct value is in the key")
	}
	if o.Key([]int64{number.Unset, 1}).Low() >= o.Key([]int64{number.Unset, 2}).Low() {
		t.Error("a term after an unset value is not in the key")
	}
}
