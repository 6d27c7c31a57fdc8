package copier

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A noun says what was copied.
type noun struct{ one, many string }

// kindNames has the types that are copied, by what TYPE calls them.
var kindNames = map[string]noun{
	"zset": {"sorted set", "sorted sets"}, "hash": {"hash", "hashes"}, "set": {"set", "sets"}, "string": {"string", "strings"},
	typeBoard: {"board", "boards"},
}

const reasonGone = "it expired or was deleted meanwhile"

// A report counts the keys that were copied, and those that were not.
type report struct {
	done     map[noun]int
	replaced int
	skipped  map[string]*skipped // by the reason
	failed   int                 // skipped keys that should have been copied
	notes    []string
}

type skipped struct {
	keys    int
	example string
}

func (r *report) copied(k *key) {
	what := kindNames[k.kind]
	switch {
	case k.goesIntoBoard() && k.ttl != ttlNever:
		what = noun{"sorted set into a board, which now expires with it", "sorted sets into boards, which now expire with them"}
	case k.goesIntoBoard():
		what = noun{"sorted set into a board", "sorted sets into boards"}
	case k.target != typeNone:
		r.replaced++
	}
	if r.done == nil {
		r.done = map[noun]int{}
	}
	r.done[what]++
}

func (r *report) skip(k *key, reason string) { r.count(reason, fault.Quote(k.name)) }

func (r *report) fail(k *key, reason, detail string) {
	r.failed++
	r.count(reason, strings.TrimSuffix(fault.Quote(k.name)+": "+detail, ": "))
}

func (r *report) count(reason, example string) {
	if r.skipped == nil {
		r.skipped = map[string]*skipped{}
	}
	if r.skipped[reason] == nil {
		r.skipped[reason] = &skipped{example: example}
	}
	r.skipped[reason].keys++
}

// String lays the report out as lines of text.
func (r *report) String() string {
	var copied, skipped strings.Builder
	var copies, skips int
	for _, what := range slices.SortedFunc(maps.Keys(r.done), func(a, b noun) int { return strings.Compare(a.one, b.one) }) {
		n, name := r.done[what], what.many
		if n == 1 {
			name = what.one
		}
		copies += n
		fmt.Fprintf(&copied, "%8d %s\n", n, name)
	}
	for _, reason := range slices.Sorted(maps.Keys(r.skipped)) {
		s := r.skipped[reason]
		skips += s.keys
		fmt.Fprintf(&skipped, "%8d because %s (such as %s)\n", s.keys, reason, s.example)
	}
	for _, note := range r.notes {
		fmt.Fprintln(&skipped, note)
	}
	return fmt.Sprintf("Keys copied: %d, of which %d replaced a key\n%sKeys skipped: %d\n%s",
		copies, r.replaced, &copied, skips, &skipped)
}
