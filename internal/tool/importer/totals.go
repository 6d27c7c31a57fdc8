package importer

import (
	"math"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/tool/sheet"
)

var (
	sumLabels = []string{
		"total", "totals", "grandtotal", "subtotal", "sum", "summe", "gesamt", "totale", "итого", "合计", "总计", "合計", "합계",
	}
	averageLabels = []string{
		"average", "averages", "avg", "mean", "durchschnitt", "mittelwert", "moyenne", "media", "média", "promedio", "среднее", "平均", "평균",
	}
)

// mostSummaries bounds the rows that a totalsFinder keeps. Later ones pass for members.
const mostSummaries = 1000

// A totalsFinder finds a spreadsheet's rows of totals and averages, which would
// be ranked among the members. A name alone does not give such a row away, since a
// member may be called Total. It must also hold the sum or the average of a column:
// of all the other rows, or of the rows up to the next such name above or below.
type totalsFinder struct {
	sums      []sum // of each field, over the rows that are surely members
	summaries []summary
}

type sum struct {
	total float64
	count int
}

func (s sum) less(earlier sum) sum { return sum{s.total - earlier.total, s.count - earlier.count} }

// A summary is a row that has the name of a total or an average.
type summary struct {
	name    string
	average bool
	above   []sum // of each field
	numbers []shownNumber
}

type shownNumber struct {
	field    int
	value    float64
	rounding float64 // half of its last digit
	place    *sheet.Fault
}

func (f *totalsFinder) see(rec *record) {
	label := labelOf(rec)
	average := slices.Contains(averageLabels, label)
	if !average && !slices.Contains(sumLabels, label) || len(f.summaries) == mostSummaries {
		for v := range rec.numbers {
			f.sums[v.index].total += v.number.Float()
			f.sums[v.index].count++
		}
		return
	}
	s := summary{name: strings.Clone(rec.member), average: average, above: slices.Clone(f.sums)}
	for v := range rec.numbers {
		_, decimals, _ := strings.Cut(v.text, ".")
		s.numbers = append(s.numbers, shownNumber{v.index, v.number.Float(), math.Pow10(-len(decimals)) / 2, rec.row.Fault(v.column, "")})
	}
	f.summaries = append(f.summaries, s)
}

// labelOf returns a row's name as the labels are spelled, or "" if the row is surely
// a member: its name ends in a digit, or export has given it a rank.
func labelOf(rec *record) string {
	if isDigits(rec.member[len(rec.member)-1:]) || isExported(rec.row.Names) && rec.row.Cells[0].Kind != sheet.Empty {
		return ""
	}
	return fold(strings.TrimRight(rec.member, ":."))
}

// faults is called after the last row.
func (f *totalsFinder) faults() (found []*sheet.Fault) {
	for i, s := range f.summaries {
		previous, next := make([]sum, len(f.sums)), f.sums
		if i > 0 {
			previous = f.summaries[i-1].above
		}
		if i+1 < len(f.summaries) {
			next = f.summaries[i+1].above
		}
		for _, n := range s.numbers {
			here := s.above[n.field]
			what := s.match(n, "the rows above", here, here.less(previous[n.field]))
			if what == "" {
				what = s.match(n, "the other rows", f.sums[n.field], next[n.field].less(here))
			}
			if what != "" {
				n.place.Cause = "this is the " + what + ": remove the row or, if " + fault.Quote(s.name) + " is a member, import it from a file of its own"
				found = append(found, n.place)
				break
			}
		}
	}
	return found
}

// match says how n sums up some of the rows, or returns "" if it does not.
func (s *summary) match(n shownNumber, rows string, candidates ...sum) string {
	for _, c := range candidates {
		slack := math.Abs(c.total) * 1e-9
		switch {
		case c.total == 0:
		case s.average && math.Abs(n.value-c.total/float64(c.count)) <= n.rounding+slack:
			return "average of " + rows
		case !s.average && math.Abs(n.value-c.total) <= slack:
			return "sum of " + rows
		}
	}
	return ""
}
