package zset

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

type model map[string]float64

func (m model) sorted() []string {
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int { return cmp.Or(cmp.Compare(m[a], m[b]), cmp.Compare(a, b)) })
}

func (m model) checkOrder(t *testing.T, s *Set) {
	t.Helper()
	same := func(e Entry, member string) bool { return string(e.Member) == member && e.Score.Float() == m[member] }
	if !slices.EqualFunc(s.Range(nil, 0, s.Len()), m.sorted(), same) {
		t.Fatalf("the set of %d differs from the model of %d", s.Len(), len(m))
	}
}

func (m model) check(t *testing.T, s *Set) {
	t.Helper()
	m.checkOrder(t, s)
	if err := s.Check(); err != nil {
		t.Fatal(err)
	}
	sorted := m.sorted()
	for want, member := range sorted {
		score, _ := s.Score([]byte(member))
		if got, ok := s.Position([]byte(member)); !ok || got != want || score.Float() != m[member] {
			t.Fatalf("%q is at %d with %v, want %d with %v", member, got, score.Float(), want, m[member])
		}
		from, to := s.Between(number.Bound{Float: m[member]}, number.Bound{Float: m[member]})
		if want < from || want >= to || m[sorted[from]] != m[sorted[to-1]] {
			t.Fatalf("the score of position %d runs from %d to %d", want, from, to)
		}
	}
}

func reload(t *testing.T, s *Set) *Set {
	t.Helper()
	var stored bytes.Buffer
	e := wire.NewEncoder(&stored)
	s.Save(e)
	if e.Flush() != nil {
		t.Fatal(e.Err())
	}
	d := wire.NewDecoder(&stored)
	s = Load(d)
	if d.Finish() != nil {
		t.Fatal(d.Err())
	}
	return s
}

func TestAgainstASortedMap(t *testing.T) {
	scores := []float64{math.Inf(-1), -1.5, math.Copysign(0, -1), 0, 5e-324, 1, 2, 128, -129, 1 << 53, math.Inf(1)}
	scores = append(scores, wholeLimit, wholeLimit-1, -wholeLimit, 1-wholeLimit, math.MaxFloat64)
	for _, names := range []int{10, packedMembers + 20, 2000} {
		s, m, r := New(), model{}, rand.New(rand.NewPCG(1, uint64(names)))
		for round := range 12 {
			var reader paged.Reader
			frozen, clone, then := s.Fork(), s.Clone(), maps.Clone(m)
			if epochs := s.Epochs(); epochs != nil {
				epochs.Freeze(&reader, frozen)
			}
			for range names {
				member, score := strconv.Itoa(r.IntN(names)), scores[r.IntN(len(scores))]
				switch round {
				case 2, 6:
					member = fmt.Sprintf("%08s-0000-4000-a000-000000000000", member)
				case 8:
					member += strings.Repeat("-", 300) // too long for a small set
				}
				old, had := m[member]
				if r.IntN(4) == 0 {
					delete(m, member)
					if s.Remove([]byte(member)) != had {
						t.Fatalf("Remove(%q) != %v", member, had)
					}
				} else if added, changed := s.Put([]byte(member), score); added == had || changed != (!had || old != score) {
					t.Fatalf("Put(%q, %v) over %v = %v, %v", member, score, old, added, changed)
				} else {
					m[member] = score
				}
			}
			from, to := len(m)/2, len(m)*3/5
			part := model{}
			for _, member := range m.sorted()[from:to] {
				part[member] = m[member]
				delete(m, member)
			}
			part.check(t, Slice(s, from, to))
			s.RemoveRange(from, to)
			then.check(t, frozen)
			then.check(t, clone)
			reader.Release()
			m.check(t, s)
			if round%3 == 2 {
				s = reload(t, s)
				m.check(t, s)
			}
		}
	}
}

func TestCheckFindsDamage(t *testing.T) {
	for name, damage := range map[string]func(*indexed){
		"a stray row":   func(x *indexed) { x.rows.Add([]byte("stray")) },
		"a wrong place": func(x *indexed) { x.Placed(7, x.place(8)) },
		"a wrong score": func(x *indexed) { x.rows.SetWord(7, wordScore, 1000) },
	} {
		s := New()
		for i := range 200 {
			s.Put([]byte(strconv.Itoa(i)), float64(i))
		}
		damage(s.large)
		if s.Check() == nil {
			t.Errorf("Check misses %s", name)
		}
	}
}

func TestPackedNamesAreReadWithoutGarbage(t *testing.T) {
	s := New()
	for i := range 200 {
		s.Put(fmt.Appendf(nil, "%08d-0000-4000-a000-000000000000", i), 0)
	}
	entries := s.Range(nil, 0, 100)
	slices.Reverse(entries)
	if allocs := testing.AllocsPerRun(3, func() { entries = s.Range(entries[:0], 100, 200) }); allocs > 0 {
		t.Errorf("a range allocates %v times", allocs)
	}
	slices.Reverse(entries)
	if got, want := string(entries[0].Member), "00000199-0000-4000-a000-000000000000"; got != want {
		t.Errorf("the last member is %s, want %s", got, want)
	}
}
