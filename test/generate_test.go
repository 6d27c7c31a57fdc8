package test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A generator makes up a history. Its values come from small pools, so that
// rows tie and commands meet what earlier ones left; a few are refused.
type generator struct {
	*rand.Rand
	now     time.Time
	members int
	boards  []*sketch
}

// A sketch is what the generator remembers of a board.
type sketch struct {
	key, create string
	fields      []sketchField
	units       []string
	capped      bool
	teams       bool
	scoreType   string   // of the first term's field
	retries     []string // writes that had a token
	cursor      string   // of the walk under way
	cursorTime  time.Time
	walkView    string
}

type sketchField struct{ name, holds string }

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
	"FLOAT": {
		[]string{"0", "0.1", "0.2", "0.3", "1", "2", "-1.5"},
		[]string{"1.7976931348623157e308", "-1.7976931348623157e308", "5e-324", "-5e-324", "-0.0", "1e18", "5e18", "1e-7", "9007199254740993", "nan", "inf", "1e309"},
	},
	"TEXT": {[]string{"red", "green", "7"}, []string{"nil", "张三", strings.Repeat("long", 80)}},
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

// define makes up a board. Few of its definitions are refused.
func (g *generator) define(key string) *sketch {
	s := &sketch{key: key, cursor: "0"}
	extra := pick(g, "", "", "CAP", "CARRY", "CARRY", "TEAMS", "TEAMS")
	s.capped, s.teams = extra == "CAP", extra == "TEAMS"
	terms := g.terms(s, extra == "CARRY")
	rankable := len(terms)
	var clauses []string
	switch n := 1 + g.IntN(len(terms)); extra {
	case "CAP":
		clauses = append(clauses, fmt.Sprint("CAP ", 1+g.IntN(g.members*2/3)))
	case "TEAMS":
		clauses = append(clauses, fmt.Sprint("TEAMS ", n))
	case "CARRY":
		terms, rankable = slices.Insert(terms, n, "CARRY"), n
	}
	for _, f := range s.fields {
		clauses = append(clauses, "FIELD "+f.name+" "+f.holds)
	}
	clauses = append(clauses, g.periods(s, extra == "CARRY"),
		g.maybe(70, "TIES "+pick(g, "FIRST", "LAST", "MEMBER")),
		g.maybe(60, fmt.Sprint("RANKS ", pick(g, "SHARED ", "DENSE "), 1+g.IntN(rankable))),
		g.maybe(50, "REMEMBER "+pick(g, "1", "90000", "9000000")),
		strings.Join(terms, " "))
	g.Shuffle(len(clauses), func(i, j int) { clauses[i], clauses[j] = clauses[j], clauses[i] })
	s.create = "LB.CREATE " + key + " " + strings.Join(clauses, " ")
	return s
}

func (g *generator) terms(s *sketch, carry bool) (terms []string) {
	exact := func() string { return pick(g, "INT", "INT", "DECIMAL 2", "DECIMAL 9") }
	s.fields = []sketchField{{"a", exact()}, {"id", exact()}, {"count", exact()}, {"f", "FLOAT"}, {"note", "TEXT"}}[:2+g.IntN(4)]
	candidates := []string{"a", "id", "a/id", "id/a"}
	if len(s.fields) > 2 {
		candidates = append(candidates, "count", "id/count")
	}
	if len(s.fields) > 3 && !s.teams {
		candidates = append(candidates, "f", "f")
	}
	g.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	if carry || g.chance(30) {
		candidates[0] = "a"
	}
	for i, name := range candidates[:pick(g, 1, 1, 2, 2, 3, 4)] {
		direction := pick(g, "ASC", "DESC")
		if carry && i == 0 {
			direction = "DESC"
		}
		if !slices.Contains(candidates[:i], name) {
			terms = append(terms, "BY "+name+" "+direction)
		}
	}
	s.scoreType = "INT"
	if i := slices.IndexFunc(s.fields, func(f sketchField) bool { return f.name == candidates[0] }); i >= 0 {
		s.scoreType = s.fields[i].holds
	}
	return terms
}

func (g *generator) periods(s *sketch, needed bool) (clauses string) {
	if !needed && g.chance(25) {
		s.units = []string{"all"}
		return ""
	}
	for range pick(g, 1, 1, 2, 3) {
		unit := pick(g, "day", "day", "day", "week", "week", "month", "quarter", "year", "season", "all")
		if slices.Contains(s.units, unit) || unit == "all" && needed && s.units == nil {
			continue
		}
		s.units, clauses = append(s.units, unit), clauses+" PERIOD "+unit
		if unit == "season" {
			clauses += fmt.Sprint(" ", g.now.AddDate(0, 0, g.IntN(20)-15).Format(time.DateOnly), " ", 1+g.IntN(9))
		}
	}
	if s.units == nil {
		return g.periods(s, needed)
	}
	zone := pick(g, "Asia/Shanghai", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe")
	return clauses + g.maybe(50, "ZONE "+zone) + g.maybe(40, fmt.Sprint("RETAIN ", g.IntN(4)))
}

// jump moves the clock, often to an edge: a whole hour, or a token's last instant.
func (g *generator) jump() string {
	const day = 24 * time.Hour
	g.now = pick(g,
		g.now.Add(pick(g, time.Millisecond, time.Second, 599*time.Second, 600*time.Second)),
		g.now.Truncate(day).Add(day), g.now.Truncate(day).Add(day-time.Millisecond),
		g.now.Truncate(time.Hour).Add(time.Duration(1+g.IntN(30))*time.Hour),
		g.now.Add(day), g.now.Add(pick[time.Duration](g, 2, 3, 7, 7, 31, 100)*day))
	return "LB.CLOCK " + g.now.Format(time.RFC3339Nano)
}

func (g *generator) write(s *sketch) string {
	if len(s.retries) > 0 && g.chance(8) {
		return pick(g, s.retries[max(0, len(s.retries)-5):]...)
	}
	line := "LB.WRITE " + s.key + " " + g.member()
	for _, i := range g.Perm(len(s.fields))[:1+g.IntN(len(s.fields))] {
		f, verb := s.fields[i], pick(g, "SET", "SET", "ADD", "ADD", "MAX", "MIN")
		if (f.holds == "TEXT" || s.capped && verb == "ADD") && g.chance(98) {
			verb = "SET"
		}
		line += " " + verb + " " + f.name + " " + g.value(f.holds)
	}
	line += g.maybe(25, "IF "+pick(g, "BETTER", "BETTER", "NEW", "EXISTS")) + g.maybe(50, "WITHROW")
	if g.chance(12) {
		line += " ID t" + strconv.Itoa(g.IntN(30))
		s.retries = append(s.retries, line)
	}
	return line
}

// manage returns a write other than of values.
func (g *generator) manage(s *sketch) string {
	if s.teams && g.chance(50) || g.chance(1) {
		if g.chance(20) {
			return "LB.LEAVE " + s.key + " " + g.someMembers()
		}
		return "LB.JOIN " + s.key + " " + g.team() + " " + g.someMembers()
	}
	if g.chance(15) {
		return g.erase(g.member())
	}
	return pick(g, "LB.DEL ", "LB.HIDE ", "LB.SHOW ", "LB.SHOW ") + s.key + " " + g.someMembers()
}

func (g *generator) erase(member string) string {
	alias := pick(g, g.member(), "gone-"+strconv.Itoa(g.IntN(1000)))
	return "LB.ERASE " + member + g.maybe(60, "AS "+alias)
}

// view returns the clauses of a read, and a name to look for in that view.
func (g *generator) view(s *sketch) (clauses, name string) {
	unit, past := pick(g, s.units...), g.now.AddDate(0, 0, -g.IntN(4))
	year, week := past.ISOWeek()
	label := map[string]string{
		"day": past.Format(time.DateOnly), "week": fmt.Sprintf("%d-w%02d", year, week), "month": past.Format("2006-01"),
		"quarter": fmt.Sprintf("%d-Q%d", year, 1+g.IntN(4)), "year": past.Format("2006"), "season": fmt.Sprint("S", g.IntN(6)), "all": "ALL",
	}[unit]
	period := pick(g, unit, label, unit+":-1", unit+":-1", fmt.Sprint(unit, ":-", 1+g.IntN(8)))
	clauses = g.maybe(55, "PERIOD "+period) + g.maybe(30, "WITHPREVIOUS")
	if !s.teams && g.chance(99) {
		return clauses, g.member()
	}
	if g.chance(30) {
		return clauses + " TEAMS", g.team()
	}
	return clauses + g.maybe(50, "TEAM "+g.team()) + g.maybe(50, "WITHTEAM"), g.member()
}

func (g *generator) read(s *sketch) string {
	view, name := g.view(s)
	among := name + " " + g.someMembers()
	return pick(g,
		fmt.Sprint("LB.TOP ", s.key, " ", g.count(), g.maybe(50, fmt.Sprint("OFFSET ", g.IntN(g.members))), view),
		fmt.Sprint("LB.RANK ", s.key, " ", name, view),
		fmt.Sprint("LB.STANDINGS ", s.key, " ", name, " ", g.count(), view),
		fmt.Sprint("LB.AROUND ", s.key, " ", name, " ", g.count(), view),
		fmt.Sprint("LB.AMONG ", s.key, " ", len(strings.Fields(among)), " ", among, view),
		pick(g, "LB.COUNT "+s.key+view, "LB.PERIODS "+s.key, "LB.INFO "+s.key))
}

// page takes the next step of the board's walk.
func (g *generator) page(s *sketch) string {
	if s.cursor == "0" {
		s.walkView, _ = g.view(s)
	}
	return fmt.Sprint("LB.PAGE ", s.key, " ", s.cursor, " ", 1+g.IntN(g.members/4), s.walkView)
}

func (g *generator) pairs(holds string, n int) (pairs string) {
	for range n {
		pairs += " " + g.value(holds) + " " + g.member()
	}
	return pairs
}

func (g *generator) bound(s *sketch) string {
	number := pick(g, "-inf", "+inf", "0.15", "2.5", "-1e30", "1e30", "9007199254740992.5", g.value(s.scoreType), g.value(s.scoreType))
	if slices.Contains([]string{"nan", "1e309"}, number) {
		number = "low"
	}
	return pick(g, "", "", "(") + number
}

func (g *generator) sortedSet(s *sketch) string {
	bounds := g.bound(s) + " " + g.bound(s)
	index := func() int { return g.IntN(2*g.members) - g.members }
	indexes, low := fmt.Sprint(index(), " ", index()), index()
	scores := g.maybe(50, "WITHSCORES")
	limit := g.maybe(40, fmt.Sprint("LIMIT ", g.IntN(g.members/2), " ", g.count()))
	options := g.maybe(30, pick(g, "NX", "XX")) + g.maybe(30, pick(g, "GT", "LT")) + g.maybe(50, "CH")
	name, rest, _ := strings.Cut(pick(g,
		"ZADD "+options+g.pairs(s.scoreType, 1+g.IntN(4)),
		"ZADD "+options+g.pairs(s.scoreType, 1),
		pick(g, "ZINCRBY ", "ZADD "+options+" INCR")+g.pairs(s.scoreType, 1),
		pick(g, "ZREM "+g.someMembers(), fmt.Sprint("ZREMRANGEBYRANK ", low, " ", low+1), "ZCARD", "ZCOUNT "+bounds, "ZPOPMIN"),
		pick(g, "ZSCORE "+g.member(), "ZMSCORE "+g.someMembers(), "ZCOUNT "+bounds, "ZREMRANGEBYSCORE 1 (2"),
		pick(g, "ZRANK ", "ZREVRANK ")+g.member()+g.maybe(50, "WITHSCORE"),
		pick(g, "ZRANGE "+indexes+g.maybe(50, "REV"), "ZREVRANGE "+indexes)+scores,
		pick(g, "ZRANGE "+bounds+" BYSCORE"+g.maybe(50, "REV"), "ZRANGEBYSCORE "+bounds, "ZREVRANGEBYSCORE "+bounds)+limit+scores,
	), " ")
	return name + " " + s.key + " " + rest
}
