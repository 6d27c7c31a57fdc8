package test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// spell writes a time in one of the ways that a command takes.
func (g *generator) spell(t time.Time) string {
	return pick(g,
		strconv.FormatInt(t.UnixMilli(), 10), t.Format(time.RFC3339Nano),
		t.Add(999*time.Microsecond).In(time.FixedZone("", -9000)).Format(time.RFC3339Nano))
}

// bound returns the time of OPENS or CLOSES, or zero.
func (d design) bound(clause string) time.Time {
	text := strings.Join(d.operands(clause), "")
	if ms, err := strconv.ParseInt(text, 10, 64); err == nil {
		return time.UnixMilli(ms).UTC()
	}
	t, _ := time.Parse(time.RFC3339, text)
	return t.UTC().Truncate(time.Millisecond)
}

func (d design) grace() time.Duration {
	grace, _ := time.ParseDuration(strings.Join(d.operands("GRACE"), "") + "s")
	return grace
}

func (g *generator) isAhead(s *sketch) bool { return g.now.Before(s.bound("OPENS")) }

func (g *generator) isOver(s *sketch) bool {
	return s.has("CLOSES") && !g.now.Before(s.bound("CLOSES"))
}

// near pulls t towards now, so that the model has few periods to go through.
func (g *generator) near(t time.Time) time.Time {
	limit := 100 * day
	for _, s := range g.boards {
		for _, text := range s.operands("PERIOD every") {
			length, _ := time.ParseDuration(text)
			limit = min(limit, 12*length)
		}
	}
	return g.now.Add(min(max(t.Sub(g.now), -limit), limit))
}

// edges returns the instants at which a board changes, and those just before.
func edges(s *sketch) (list []time.Time) {
	for _, t := range slices.Concat(s.edges, []time.Time{s.bound("OPENS"), s.bound("CLOSES")}) {
		if !t.IsZero() {
			final := t.Add(s.grace())
			list = append(list, t, t, final, t.Add(-time.Millisecond), final.Add(-time.Millisecond))
		}
	}
	return list
}

// jump moves the clock, often to an edge: of a period, a whole hour, or a
// token's last instant.
func (g *generator) jump() string {
	to := pick(g,
		g.now.Add(pick(g, time.Millisecond, time.Second, 599*time.Second, 600*time.Second)),
		g.now.Truncate(day).Add(day), g.now.Truncate(day).Add(day-time.Millisecond),
		g.now.Truncate(time.Hour).Add(time.Duration(1+g.IntN(30))*time.Hour),
		g.now.Add(day), g.now.Add(pick[time.Duration](g, 2, 3, 7, 7, 31, 100)*day))
	if len(g.boards) > 0 && g.chance(50) {
		ahead := slices.DeleteFunc(edges(pick(g, g.boards...)), func(t time.Time) bool { return !t.After(g.now) })
		slices.SortFunc(ahead, time.Time.Compare)
		to = pick(g, append(ahead[:min(5, len(ahead))], to)...)
	}
	g.now = g.near(to)
	if g.chance(50) {
		return "LB.CLOCK " + g.spell(g.now)
	}
	return "LB.CLOCK " + g.now.Format(time.RFC3339Nano)
}

// lately returns a time for a late write. A few are too early or too late.
func (g *generator) lately(s *sketch) time.Time {
	if g.chance(6) {
		return pick(g, time.UnixMilli(0).UTC(), g.now.Add(time.Second), g.now.Add(time.Minute), g.now.Add(time.Minute+time.Millisecond))
	}
	past := slices.DeleteFunc(edges(s), func(t time.Time) bool { return t.After(g.now) })
	if len(past) > 0 && g.chance(40) {
		return g.near(pick(g, past...))
	}
	return g.near(g.now.Add(-pick(g, 0, time.Minute, time.Hour, 10*time.Hour, day, 3*day, s.grace(), s.grace()/2)))
}

func (g *generator) dayStart(design) []string {
	return []string{"DAYSTART " + pick(g, "00:00", "00:30", "01:00", "01:30", "02:00", "02:20", "04:00", "23:00", "23:59", "24:00")}
}

func (g *generator) weekStart(design) []string {
	return []string{"WEEKSTART " + pick(g, "monday", "sunday", "Sunday", "friday", "SATURDAY", "thursday", "someday")}
}

func (g *generator) every(design) []string {
	return []string{"PERIOD every " + pick(g, "15m", "60m", "1h", "100m", "6h", "6h", "24h", "72h", "72h", "8784h", pick(g, "0m", "8785h", "1.5h", "1d"))}
}

func (g *generator) round(design) []string { return []string{"PERIOD round"} }

// moment returns a time some way from now, and mostly a whole minute.
func (g *generator) moment(distances ...time.Duration) string {
	t := g.now.Add(pick(g, distances...)).Truncate(pick(g, time.Minute, time.Minute, time.Hour, day))
	return g.spell(t.Add(pick(g, 0, 0, 0, 0, 0, 1500*time.Millisecond)))
}

func (g *generator) opens(design) []string {
	return []string{"OPENS " + g.moment(-10*day, -2*day, -time.Hour, 0, time.Hour, day, 2*day)}
}

func (g *generator) closes(design) []string {
	return []string{"CLOSES " + g.moment(-day, 0, 5*time.Hour, 2*day, 3*day, 5*day, 10*day, 40*day)}
}

func (g *generator) grace(design) []string {
	return []string{"GRACE " + pick(g, "0", "1", "600", "43200", "86400", "200000", "700000", "700000", "3000000")}
}

func (g *generator) window(d design) []string {
	n, base := pick(g, 2, 2, 3, 3, 4, 7, pick(g, 1, 366, 367)), pick(g, pick(g, d.units()...), pick(g, d.units()...), "day")
	clauses := []string{fmt.Sprint("PERIOD last ", n, " ", base)}
	if base == "day" {
		clauses = append(clauses, g.some(90, "PERIOD day")...)
	}
	if d.has("RETAIN") {
		clauses = append(clauses, g.some(90, fmt.Sprint("RETAIN ", n-1+g.IntN(2)))...)
	}
	if g.chance(50) {
		clauses = append(clauses, g.combine(d)...)
	}
	return clauses
}

func (g *generator) combine(d design) []string {
	return []string{"COMBINE " + g.usually(d, "a", "id") + " " + pick(g, "SUM", "MAX", "MIN", "LAST")}
}

func (g *generator) listing(s *sketch) string {
	kind := pick(g, pick(g, s.units()...), strings.ToUpper(pick(g, s.units()...)), "week")
	return "LB.PERIODS " + s.key + g.maybe(40, "KIND "+kind) + g.maybe(40, "FINAL") +
		g.maybe(40, fmt.Sprint("COUNT ", pick(g, g.count(), g.count(), g.IntN(3))))
}

func (g *generator) nextRound(s *sketch) string {
	open := fmt.Sprint("R", s.round)
	return "LB.NEXT " + s.key + " " + pick(g, open, open, open, strings.ToLower(open), fmt.Sprint("R", g.IntN(s.round+2)), pick(g, "R1", "round", "S1"))
}
