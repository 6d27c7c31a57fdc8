package server

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/command/syntax"
)

func TestEveryCommandIsWellDeclared(t *testing.T) {
	for _, cmd := range commands().all {
		handlers := len(words([]trait{{"read", cmd.read != nil}, {"write", cmd.write != nil}, {"local", cmd.local != nil}}))
		if cmd.read != nil && cmd.write != nil && cmd.arity == -1 {
			handlers-- // It reads when it has no arguments.
		}
		least := max(cmd.arity, -cmd.arity)
		arguments, err := syntax.Parse(cmd.syntax)
		for _, fault := range words([]trait{
			{"has not one handler", handlers > 1 || handlers == 0 && (cmd.subcommands == nil || least < 2)},
			{"has a name that cannot be looked up", cmd.name != strings.ToLower(cmd.name)},
			{"has no summary", !strings.HasSuffix(cmd.summary, ".")},
			{"has a syntax that cannot be read", err != nil},
			{"takes arguments but has no syntax", least > 1+strings.Count(cmd.fullName, "|") && arguments == nil && cmd.subcommands == nil},
			{"names an argument that may be missing", max(cmd.member, -cmd.member, cmd.keys.first, cmd.keys.last, cmd.keys.count) >= least},
			{"has keys but no step", cmd.keys.first > 0 && cmd.keys.step < 1},
		}) {
			t.Errorf("%s %s", cmd.fullName, fault)
		}
	}
}

func FuzzParseInt(f *testing.F) {
	for _, seed := range []string{
		"", "-", "0", "-0", "01", "+1", " 1", "1.0", "-17", "9223372036854775808", "-9223372036854775809",
		"18446744073709551617", strconv.Itoa(math.MaxInt), strconv.Itoa(math.MinInt),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, _ := strconv.ParseInt(text, 10, 64)
		canonical := strconv.FormatInt(want, 10) == text
		if got, err := parseInt([]byte(text)); canonical != (err == nil) || canonical && got != want {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	})
}
