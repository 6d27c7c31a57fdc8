package state

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

func TestCheckFindsDamage(t *testing.T) {
	name := []byte("scores")
	for want, damage := range map[string]func(*Space, *zset.Set){
		"missing from the list of expiries": func(sp *Space, _ *zset.Set) { sp.expiries.move(name, 500, Never) },
		"has 2 entries for 1 keys":          func(sp *Space, _ *zset.Set) { sp.expiries.move([]byte("gone"), Never, 600) },
		"the state is due":                  func(sp *Space, _ *zset.Set) { sp.state.due = 501 },
		"but its owner says": func(_ *Space, set *zset.Set) {
			rows, _ := set.Parts()
			rows.SetTag(7, rows.Tag(8))
		},
		"200 of 201 members": func(_ *Space, set *zset.Set) {
			rows, _ := set.Parts()
			rows.Add([]byte("stray"))
		},
	} {
		s := New()
		set := zset.New()
		for i := range 200 {
			set.Put([]byte(strconv.Itoa(i)), float64(i))
		}
		key := s.Space(3).Find(name)
		key.Put(set)
		key.SetExpiry(500)
		if err := s.Check(); err != nil {
			t.Fatalf("before the damage: %v", err)
		}
		damage(s.Space(3), set)
		if err := s.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Check() = %v, want an error with %q", err, want)
		}
	}
}
