package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

func markdown(r run) string {
	var body strings.Builder
	met, judged := 0, 0
	for _, t := range tables {
		withValkey := slices.ContainsFunc(t.rows, func(w row) bool { _, ok := r.cost(w, valkey); return ok })
		line := func(cells ...string) {
			if !withValkey {
				cells = cells[:len(cells)-1]
			}
			body.WriteString("| " + strings.Join(cells, " | ") + " |\n")
		}
		fmt.Fprintf(&body, "### %s\n\n%s\n\n", t.title, t.about)
		line("Work", "Tiebreak", "Beside", "Tiebreak takes", "Target", "Valkey")
		line("---", "---", "---", "---", "---", "---")
		for _, w := range t.rows {
			line(r.cells(w)...)
			if ok, counts := r.meets(w); counts {
				judged++
				if ok {
					met++
				}
			}
		}
		body.WriteString("\n")
	}
	return fmt.Sprintf("\n%s Targets met: %d of %d.\n\n![Redis's cost over Tiebreak's](benchmarks.svg)\n\n%s", r.setting(), met, judged, &body)
}

func (r run) setting() string {
	s := r.settings
	members, _ := strconv.ParseFloat(s["members"], 64)
	text := fmt.Sprintf("%s members on %s (%s cores, %s/%s), %s", number(members), s["cpu"], s["cores"], s["goos"], s["goarch"], s["go"])
	if s[redis] != "" {
		text += ", Redis " + s[redis]
	}
	if s[valkey] != "" {
		text += ", Valkey " + s[valkey]
	}
	if s["pinned"] != "true" {
		text += ", not pinned to cores"
	}
	return text + "."
}

func (r run) cells(w row) []string {
	ours, ok := r.cost(w, tiebreak)
	if !ok {
		return []string{w.work, "not run", "", "", w.describeTarget(), ""}
	}
	var beside, takes, other string
	if theirs, ok := r.cost(w, w.peer); ok {
		beside, takes = peers[w.peer]+": "+w.amount(theirs), relative(theirs/ours)
	}
	if theirs, ok := r.cost(w, valkey); ok {
		other = w.amount(theirs)
	}
	verdict := w.describeTarget()
	if met, judged := r.meets(w); judged && met {
		verdict += ": met"
	} else if judged {
		verdict += ": **missed**"
	}
	return []string{w.work, w.amount(ours), beside, takes, verdict, other}
}

// relative puts a peer's cost over ours into words.
func relative(ratio float64) string {
	switch {
	case ratio > 1000:
		return "over 1,000× less"
	case ratio >= 1:
		return number(ratio) + "× less"
	}
	return number(1/ratio) + "× as much"
}

func (w row) describeTarget() string {
	switch t := w.target; {
	case t.limit > 0:
		return "under " + w.amount(t.limit)
	case t.ratio == 1:
		return "no more"
	case t.ratio > 1:
		return relative(t.ratio)
	case t.ratio > 0:
		return "at most " + relative(t.ratio)
	}
	return ""
}

// amount writes a cost with its unit, less any words before the last hyphen,
// which only tell a benchmark's figures apart.
func (w row) amount(cost float64) string {
	return number(cost) + " " + strings.TrimSuffix(w.unit[strings.LastIndex(w.unit, "-")+1:], "/op")
}

// number rounds to three digits, but keeps all of those before the point.
func number(x float64) string {
	if x >= 100 {
		return message.NewPrinter(language.English).Sprintf("%.0f", x)
	}
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", x), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
