package state

import (
	"errors"
	"strings"
	"testing"
)

type brokenValue struct{ String }

func (brokenValue) Check() error { return errors.New("the value is broken") }

func TestCheckFindsDamage(t *testing.T) {
	name := []byte("scores")
	for want, damage := range map[string]func(*Space){
		"missing from the list of expiries": func(sp *Space) { sp.expiries.move(name, 500, Never) },
		"has 2 entries for 1 keys":          func(sp *Space) { sp.expiries.move([]byte("gone"), Never, 600) },
		"the state is due":                  func(sp *Space) { sp.state.due = 501 },
		"the value is broken":               func(sp *Space) { sp.keys.SetValue(0, brokenValue{}) },
	} {
		s := New()
		key := s.Space(3).Find(name)
		key.Put(String("x"))
		key.SetExpiry(500)
		if err := s.Check(); err != nil {
			t.Fatalf("before the damage: %v", err)
		}
		damage(s.Space(3))
		if err := s.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Check() = %v, want an error with %q", err, want)
		}
	}
}
