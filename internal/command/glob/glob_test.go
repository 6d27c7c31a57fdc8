package glob_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/tiebreakdb/tiebreak/internal/command/glob"
	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
)

func match(t *testing.T, pattern, text string) bool {
	t.Helper()
	p, err := glob.Compile([]byte(pattern))
	if err != nil {
		t.Fatal(err)
	}
	return p.Match([]byte(text))
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"", "", true},
		{"", "a", false},
		{"*", "", true},
		{"**", "", false},
		{"lb:*", "lb:", true},
		{"lb:*", "LB:day", false},
		{"*:day:*", "lb:week:day:7", true},
		{"a*b", "abab", true},
		{"a*b", "aba", false},
		{"h?t", "hat", true},
		{"h?t", "hét", false},
		{"h[a-e]t", "het", true},
		{"h[e-a]t", "hbt", true},
		{"h[^a-e]t", "het", false},
		{"h[^a-e]t", "hot", true},
		{`[\]]`, "]", true},
		{"[]", "]", false},
		{"[ab", "b", true},
		{`\*`, "*", true},
		{`\*`, "a", false},
		{`a\`, `a\`, true},
	} {
		if got := match(t, c.pattern, c.text); got != c.want {
			t.Errorf("Match(%q, %q) = %v, want %v", c.pattern, c.text, got, c.want)
		}
	}
}

// A matcher that retries every star would not finish this in a lifetime.
func TestManyStarsFinish(t *testing.T) {
	pattern, text := strings.Repeat("a*", 200)+"b", strings.Repeat("a", 5000)
	if match(t, pattern, text) || !match(t, pattern, text+"b") {
		t.Error("the pattern must match exactly when the text ends in b")
	}
}

// Each of these takes a matcher that backtracks a billion steps.
func TestLongPatternOnLongText(t *testing.T) {
	text := strings.Repeat("a", 50_000)
	for _, pattern := range []string{
		"*" + text[:25_000] + "b",
		"*" + text[:25_000] + "b*",
		"*" + strings.Repeat("a?", 12_500) + "b*",
		"*" + strings.Repeat("[a-b]", 12_500) + "b*",
		"*[b" + strings.Repeat("c", 25_000) + "]*",
	} {
		if match(t, pattern, text) || !match(t, pattern, text+"b") {
			t.Errorf("%.20s… must match exactly when the text ends in b", pattern)
		}
	}
}

func TestOnlyThePlainStartOfAPatternMayBeOfAnyLength(t *testing.T) {
	long := strings.Repeat("a", 64<<10)
	if !match(t, long+long+"*", long+long) || !match(t, "*"+long[1:], long) {
		t.Error("a pattern within the limit does not match")
	}
	if _, err := glob.Compile([]byte("*" + long)); err == nil || !strings.Contains(err.Error(), "65536") {
		t.Errorf("past the limit: got %v", err)
	}
}

// These patterns span several words of bits, which those sent to Redis do not.
func TestLongPatternsAgreeWithRegexp(t *testing.T) {
	random, matches := rand.New(rand.NewPCG(3, 4)), 0
	const rounds = 400
	for range rounds {
		var pattern, text []byte
		for range random.IntN(400) {
			b := "aaab"[random.IntN(4)]
			text = append(text, b)
			switch n := random.IntN(300); {
			case n < 5:
				pattern, text = append(pattern, '*'), append(text, text[random.IntN(len(text)):]...)
				text = text[:min(len(text), 2*len(pattern))]
			case n < 6:
				pattern = append(pattern, 'b')
			case n < 60:
				pattern = append(pattern, '?')
			default:
				pattern = append(pattern, b)
			}
		}
		want := regexp.MustCompile("^" + strings.NewReplacer("*", ".*", "?", ".").Replace(string(pattern)) + "$").Match(text)
		if got := match(t, string(pattern), string(text)); got != want {
			t.Fatalf("%s on %s: got %v", pattern, text, got)
		}
		if want {
			matches++
		}
	}
	if matches < rounds/10 || matches > rounds*9/10 {
		t.Errorf("%d of %d match, so one of the answers is hardly tested", matches, rounds)
	}
}

func TestAgreesWithRedis(t *testing.T) {
	peer := redis.NewClient(&redis.Options{Addr: redistest.Start(t)})
	defer func() { _ = peer.Close() }()
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(alphabet string, most int) string {
		text := make([]byte, random.IntN(most+1))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	}
	keys := []string{""}
	for range 200 {
		keys = append(keys, draw(`aaabbc*[]^-\`, 4))
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	for _, key := range keys {
		if err := peer.Set(t.Context(), key, 1, 0).Err(); err != nil {
			t.Fatal(err)
		}
	}
	for range 3000 {
		pattern := draw(`aabc***?[[]]^-\`, 7)
		want, err := peer.Keys(t.Context(), pattern).Result()
		if err != nil {
			t.Fatal(err)
		}
		slices.Sort(want)
		compiled, err := glob.Compile([]byte(pattern))
		if err != nil {
			t.Fatal(err)
		}
		got := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !compiled.Match([]byte(key)) })
		if !slices.Equal(got, want) {
			t.Fatalf("%q matches %q, and in Redis %q", pattern, got, want)
		}
	}
}
