package state

import (
	"maps"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Zones returns the time zones whose rules the State holds, by name.
func (s *State) Zones() []*period.Zone {
	var zones []*period.Zone
	for _, name := range slices.Sorted(maps.Keys(s.zones)) {
		zones = append(zones, s.zones[name])
	}
	return zones
}

// Zone returns the stored rules of the named zone, or nil.
func (s *State) Zone(name string) *period.Zone { return s.zones[name] }

// hasRoomFor reports whether a dump may add a zone. Stored zones stay for good, and a dump can
// make up any. The limit is above the weight of all real zones together.
func (s *State) hasRoomFor(zone *period.Zone) bool {
	const mostWeight = 128 << 20
	weight := zone.Weight()
	for _, z := range s.zones {
		weight += z.Weight()
	}
	return weight <= mostWeight
}

// ZoneFor returns the zone for a new board, which brings the rules that its
// creator knew. They are stored if the State has none for that zone. The rules
// are data, and not looked up, so that a replay ends periods when they did end.
func (s *State) ZoneFor(rules *period.Zone) *period.Zone {
	if s.level == wire.Level1 || s.zones[rules.Name()] == nil {
		s.LearnZone(rules)
	}
	return s.zones[rules.Name()]
}

// LearnZone makes rules hold from now on for all boards in their zone, if they
// are newer than the stored ones. The first level takes any that differ.
func (s *State) LearnZone(rules *period.Zone) {
	old := s.zones[rules.Name()]
	if s.level == wire.Level1 {
		rules = rules.WithRelease("")
	}
	switch {
	case old == nil:
		s.zones[rules.Name()] = rules
	case s.level == wire.Level1 && !old.Agrees(rules, s.now), rules.Supersedes(old, s.now):
		s.replaceZone(old.Revise(rules, s.now))
	}
}

func (s *State) replaceZone(zone *period.Zone) {
	s.finishBuilds() // they may hold boards of the zone
	s.zones[zone.Name()] = zone
	for i := range s.spaces {
		s.spaces[i].SetTemplates(s.spaces[i].templates) // their periods may end at other times
		for _, key := range s.spaces[i].Boards() {
			if b, _ := key.EditBoard(); b.Zone().Name() == zone.Name() {
				b.SetZone(zone)
				key.Schedule(b)
			}
		}
	}
	s.Advance(s.now)
}
