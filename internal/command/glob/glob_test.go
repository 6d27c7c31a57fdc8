package glob_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/tiebreakdb/tiebreak/internal/command/glob"
	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
)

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
		if got := glob.Match(c.pattern, []byte(c.text)); got != c.want {
			t.Errorf("Match(%q, %q) = %v, want %v", c.pattern, c.text, got, c.want)
		}
	}
}

// A matcher that retries every star would not finish this in a lifetime.
func TestManyStarsFinish(t *testing.T) {
	pattern, text := strings.Repeat("a*", 200)+"b", strings.Repeat("a", 5000)
	if glob.Match(pattern, text) || !glob.Match(pattern, text+"b") {
		t.Error("the pattern must match exactly when the text ends in b")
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
		got := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !glob.Match(pattern, key) })
		if !slices.Equal(got, want) {
			t.Fatalf("%q matches %q, and in Redis %q", pattern, got, want)
		}
	}
}
