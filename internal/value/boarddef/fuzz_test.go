package boarddef

import (
	"bytes"
	"math/big"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A definition reads back the same from its arguments, and from each stored form.
func FuzzParse(f *testing.F) {
	f.Add("BY a/b DESC FIELD a DECIMAL 9 FIELD é TEXT TIES LAST RANKS SHARED 1 CAP 3 REMEMBER 1 ADOPT")
	f.Add("FIELD by FLOAT BY a DESC CARRY BY by ASC PERIOD season 2026-01-05 42 PERIOD all ZONE Asia/Tokyo RETAIN 0")
	f.Add("by a asc by b desc teams 2 ranks dense 2 period week cap 1e999999999")
	f.Add("LET p MAX(a,0.5)*-(b-1) FIELD p DURATION 3 BY p DESC QUALIFY p 1:30 FIELD b DURATION 0")
	f.Add("PROFILE t GROUP l size 3 per t BY a DESC GROUP c FIELD t TEXT GROUP n FIELD n INT PROFILE c")
	f.Add("BY a DESC PERIOD every 120m PERIOD round DAYSTART 04:30 WEEKSTART Sunday OPENS 60000 CLOSES 2026-01-01T00:00:00.5+01:00 GRACE 5")
	f.Add("COMBINE a max COMBINE b SUM BY a DESC BY b ASC PERIOD last 7 day PERIOD day PERIOD last 30 day RETAIN 29")
	f.Fuzz(func(t *testing.T, line string) {
		d, _, err := Parse(bytes.Split([]byte(line), []byte(" ")))
		if err != nil {
			return
		}
		spelled := strings.Join(d.Arguments(), " ")
		if again, _, err := Parse(bytes.Split([]byte(spelled), []byte(" "))); err != nil || !reflect.DeepEqual(again, d) {
			t.Fatalf("%+v is spelled %s, which reads as %+v (%v)", d, spelled, again, err)
		}
		for level := wire.Level1; level <= wire.Newest; level++ {
			if level == wire.Level1 && !wire.Fits(level, coder(&d, level)) {
				continue
			}
			if again, err := decode(encode(d, level), level); err != nil || !reflect.DeepEqual(again, d) {
				t.Fatalf("%+v is stored at level %d, and reads as %+v (%v)", d, level, again, err)
			}
		}
	})
}

// An exact field takes just the numbers that it can hold without rounding.
func FuzzExactField(f *testing.F) {
	for _, text := range []string{"+007", ".5", "5.", "1.0E10", "-9223372036854775808", "92233720368547758.07", "1e999999999", "0e-999999999"} {
		f.Add(text, uint8(0))
		f.Add(text, uint8(2))
	}
	numeral := regexp.MustCompile(`^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?(\d+))?$`)
	f.Fuzz(func(t *testing.T, text string, digits uint8) {
		field := Field{Name: "f", Type: number.Type(digits % (number.MaxDigits + 1))}
		word, err := field.Parse([]byte(text))
		match := numeral.FindStringSubmatch(text)
		if match != nil && len(match[1]) > 3 {
			return // it has come back, and big.Rat would not
		}
		want, fits := new(big.Rat), match != nil
		if fits {
			want.SetString(text)
			for range field.Type {
				want.Mul(want, big.NewRat(10, 1))
			}
			fits = want.IsInt() && want.Num().BitLen() < 64
		}
		if fits != (err == nil) || fits && word != want.Num().Int64() {
			t.Fatalf("%s reads %q as %d (%v), want %v", field.Type, text, word, err, want)
		}
	})
}
