package importer

import (
	"fmt"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/tool/sheet"
)

// A gapFinder tells whether a column of durations gives the winner's time, and for the
// others only their gap to it: 1:32:03.897, +22.457. Read as times, the gaps would win.
type gapFinder struct {
	longest  shownDuration // of those without a plus sign
	shortest shownDuration // of those with one
}

// A shownDuration is a cell of a DURATION column. It has no place until one is seen.
type shownDuration struct {
	word  int64
	text  string
	place *sheet.Fault
}

func (f *gapFinder) see(rec *record, v *value) {
	kept, replaces := &f.longest, v.number.Word > f.longest.word
	if strings.HasPrefix(v.shown, "+") {
		kept, replaces = &f.shortest, f.shortest.place == nil || v.number.Word < f.shortest.word
	}
	if replaces {
		*kept = shownDuration{v.number.Word, strings.Clone(v.shown), rec.row.Fault(v.column, "")}
	}
}

// fault is called after the last row. It returns nil if the column has no gaps.
func (f *gapFinder) fault() *sheet.Fault {
	if f.shortest.place == nil || f.longest.place == nil || f.longest.word <= f.shortest.word {
		return nil
	}
	f.shortest.place.Cause = fmt.Sprintf("%s looks like a gap to %s on line %d: write each row's whole time, with no plus sign",
		fault.Quote(f.shortest.text), fault.Quote(f.longest.text), f.longest.place.Line)
	return f.shortest.place
}
