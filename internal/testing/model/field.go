package model

import (
	"math"
	"math/big"
	"regexp"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

type field struct {
	name           string
	holds          string // the type
	digits         int
	formula        *formula // nil unless it is computed
	group, profile bool
	combine        string
}

func (f *field) parseType(args *words) {
	require(f.holds == "")
	f.holds = args.keyword()
	switch f.holds {
	case "DECIMAL":
		f.digits = args.intBetween(1, 9)
	case "DURATION":
		f.digits = args.intBetween(0, 9)
	}
}

func (f *field) exact() bool { return f.holds != "TEXT" && f.holds != "FLOAT" }

func (f *field) whole() bool { return f.exact() && f.digits == 0 }

func (f *field) sameType(other *field) bool {
	return (f.holds == other.holds || f.exact() && other.exact()) && f.digits == other.digits
}

// defaultCombine is empty for a field that takes no COMBINE.
func (f *field) defaultCombine() string {
	switch {
	case f.profile || f.formula != nil:
		return ""
	case f.group || !f.exact():
		return "LAST"
	}
	return "SUM"
}

func (f *field) parse(text string) *value { return f.fit(f.read(text)) }

// read returns the value as it is written, whether or not the field can hold it.
func (f *field) read(text string) *value {
	switch {
	case f.holds == "TEXT":
		return &value{text: text}
	case f.holds == "DURATION" && strings.Contains(text, ":"):
		return &value{number: parseDuration(text)}
	}
	return &value{number: parseNumber(text)}
}

// parseNumber is big.Rat's parser, less its fractions and other bases.
func parseNumber(text string) *big.Rat {
	n, isNumber := new(big.Rat).SetString(text)
	require(isNumber && strings.Trim(text, "0123456789+-.eE") == "")
	return n
}

var durationPattern = regexp.MustCompile(`^([+-]?)(\d+(?::[0-5]\d){1,2}(?:\.\d+)?)$`)

func parseDuration(text string) *big.Rat {
	match := durationPattern.FindStringSubmatch(text)
	require(match != nil)
	seconds := new(big.Rat)
	for part := range strings.SplitSeq(match[2], ":") {
		seconds.Mul(seconds, big.NewRat(60, 1)).Add(seconds, parseNumber(match[1]+part))
	}
	return seconds
}

// fit returns v as the field holds it, or refuses it. Only FLOAT rounds.
func (f *field) fit(v *value) *value {
	switch {
	case v == nil:
	case f.holds == "TEXT":
		require(len(v.text) <= 64<<10 && (!f.group || len(v.text) <= 4<<10))
	case f.holds == "FLOAT":
		rounded, _ := v.number.Float64()
		require(!math.IsInf(rounded, 0))
		return &value{number: new(big.Rat).SetFloat64(rounded)}
	default:
		units := new(big.Rat).Mul(v.number, big.NewRat(int64(math.Pow10(f.digits)), 1))
		require(units.IsInt() && units.Num().BitLen() < 64)
	}
	return v
}

// clamp stops v at the end of the field's range.
func (f *field) clamp(v *value) *value {
	if !f.exact() || attempt(func() { f.fit(v) }) == nil {
		return v
	}
	return &value{number: big.NewRat(int64(v.number.Sign())*math.MaxInt64, int64(math.Pow10(f.digits)))}
}

func (f *field) print(v *value) reply {
	switch {
	case v == nil:
		return casetest.Nil
	case f.holds == "TEXT":
		return casetest.String(v.text)
	case f.holds == "FLOAT":
		rounded, _ := v.number.Float64()
		return casetest.String(printScore(rounded))
	}
	return casetest.String(v.number.FloatString(f.digits))
}

// printScore borrows the engine's printing, which is tested against Redis.
func printScore(score float64) string { return string(number.AppendFloat(nil, score)) }
