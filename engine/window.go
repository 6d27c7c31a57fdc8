package engine

import (
	"fmt"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// Last is a rolling window, which ranks the latest count periods of another kind together:
// Last(7, Day) is today and the six days before. [Definition.Periods] must have that kind
// too. A read names the window by its count, as in [View.Period]("last7").
func Last(count int, base PeriodKind) PeriodKind {
	unit, _, _ := strings.Cut(string(base), " ")
	return PeriodKind(fmt.Sprintf("last %d %s", count, unit))
}

// A Combined says how a rolling window makes one value of those that a field has in its periods.
type Combined struct {
	Field string
	By    Combine
}

// A Combine is a way to make one value of several. Unset values do not count.
type Combine string

// The ways to combine.
const (
	CombineSum  Combine = "SUM" // the default for [Int], [Decimal] and [Duration]
	CombineMax  Combine = "MAX"
	CombineMin  Combine = "MIN"
	CombineLast Combine = "LAST" // of the latest period; the default for [Float], [Text] and groups
)

func (d *Definition) buildCombined(b *boarddef.Builder) {
	for _, c := range d.Combined {
		b.Combine(c.Field, string(c.By))
	}
}

// addCombined adds to d the fields that a board does not combine in their default way.
func (d *Definition) addCombined(stored *boarddef.Definition) {
	for _, f := range stored.Fields {
		if f.Combine != boarddef.CombineDefault {
			d.Combined = append(d.Combined, Combined{f.Name, Combine(f.Combine.String())})
		}
	}
}
