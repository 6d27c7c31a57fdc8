package test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// A generator makes up a history. Its values come from small pools, so that
// rows tie and commands meet what earlier ones left; a few are refused.
type generator struct {
	*rand.Rand
	plain     bool // its boards get no additions, and so take the quickest paths
	now       time.Time
	members   int
	boards    []*sketch
	noAliases bool
}

// newGenerator gives some histories many members, and some plain boards.
func newGenerator(seed int) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), plain: seed%8 == 3, members: 8 + seed%3*6}
	if seed%10 == 9 {
		g.members = 400
	}
	g.noAliases = g.chance(35) // See sketch.tiesAreKnown.
	return g
}

// A sketch is what the generator remembers of a board.
type sketch struct {
	key string
	design
	labels     []string // of some periods that it had when the clock last moved
	retries    []string // writes that had a token
	cursor     string   // of the walk under way
	cursorTime time.Time
	walkView   string

	former        design      // before the last LB.ALTER
	edges         []time.Time // where some of its periods start and end
	round         int         // the number of the open round
	amendments    []string    // those that had a token
	alteredInWalk bool
	adopted       bool
	tiedByName    bool // it has had TIES MEMBER
	aliased       bool // it may have an alias
}

func (s *sketch) create() string { return "LB.CREATE " + s.key + " " + s.String() }

var pools = map[string]struct{ usual, rare []string }{
	"INT": {
		[]string{"0", "1", "2", "3", "4", "6", "-1", "-2"},
		[]string{
			"9223372036854775807", "-9223372036854775807", "9223372036854775806", "9007199254740993", "9007199254740992", "4000000000000000001",
			"4000000000000000000", "-4611686018427387904", "+2", "003", "4.0", "1.0E10", "-0", "9223372036854775808", "-9223372036854775808", "0.5", "many",
		},
	},
	"DECIMAL 2": {
		[]string{"0", "0.1", "0.2", "0.3", "1", "2", "1.5", "-0.05"},
		[]string{"92233720368547758.07", "-92233720368547758.07", "92233720368547758.06", ".5", "1.500", "25e-2", "0.001", "92233720368547758.08", "inf"},
	},
	"DECIMAL 9": {
		[]string{"0", "0.000000001", "0.000000002", "1", "2", "3", "-1"},
		[]string{"9223372036.854775807", "-9223372036.854775807", "4000000000.000000001", "1e-9", "1e-10", "1e10"},
	},
	"DURATION 0": {
		[]string{"0", "1", "2", "0:02", "0:00:03", "60", "1:00", "-0:01"},
		[]string{"125:00", "1:02:03", "+0:01", "-0:00", "0:01.0", "2562047788015215:30:07", "2562047788015215:30:08", "1:60", "1:5", "1:00:00:00", "0:01.5", ":30"},
	},
	"DURATION 2": {
		[]string{"0", "0.1", "0:00.1", "0:00.2", "1", "0:01.5", "00:01:00", "-0:00.05"},
		[]string{"1:29.18", "1:29.180", "-1:02:03.04", "1537228672809129:18.07", "-92233720368547758.07", "1537228672809129:18.08", "1:29.179", "1:75", "1:-5"},
	},
	"FLOAT": {
		[]string{"0", "0.1", "0.2", "0.3", "1", "2", "-1.5"},
		[]string{"1.7976931348623157e308", "-1.7976931348623157e308", "5e-324", "-5e-324", "-0.0", "1e18", "5e18", "1e-7", "9007199254740993", "nan", "inf", "1e309"},
	},
	"TEXT": {
		[]string{"red", "green", "7"},
		[]string{"nil", "张三", `""`, "007", "ROW", strings.Repeat("long", 80), strings.Repeat("4", 4<<10), strings.Repeat("5", 4<<10+1)},
	},
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

// maybe returns the clause, or nothing.
func (g *generator) maybe(percent int, clause string) string {
	if g.chance(percent) {
		return " " + clause
	}
	return ""
}

func (g *generator) value(holds string) string {
	switch {
	case g.chance(6):
		return pick(g, pools[holds].rare...)
	case g.members > 100 && g.chance(50):
		return strconv.Itoa(g.IntN(100))
	}
	return pick(g, pools[holds].usual...)
}

// member returns names that are short, long, and alike for many bytes.
func (g *generator) member() string {
	n := g.IntN(g.members)
	return []string{"m", "", "a-rather-long-name-", "é"}[n%4] + strconv.Itoa(n)
}

func (g *generator) someMembers() string {
	names := g.member()
	for g.chance(50) {
		names += " " + g.member()
	}
	return names
}

func (g *generator) team() string { return pick(g, "red", "blue", "green", "m0") }

func (g *generator) count() int {
	return pick(g, 1, 2, 3, 4, 7, 1+g.IntN(g.members), -1)
}
