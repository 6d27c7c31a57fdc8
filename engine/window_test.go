package engine_test

import (
	"slices"
	"testing"

	"github.com/tiebreakdb/tiebreak/engine"
)

func TestRollingWindow(t *testing.T) {
	db, days := newDB(t)
	def := engine.Definition{
		By:       []engine.Term{engine.Desc("km"), engine.Asc("pace")},
		Periods:  []engine.PeriodKind{engine.Day, engine.Last(2, engine.Day)},
		Combined: []engine.Combined{{Field: "pace", By: engine.CombineMin}},
	}
	runs := ok(db.CreateBoard("runs", def))
	ok(runs.Write("ann", engine.Add("km", 5), engine.Set("pace", 300)))
	days.Add(1)
	ok(runs.Write("ann", engine.Add("km", 7), engine.Set("pace", 320)))
	expect(t, show(runs.Period("last2").Top(1)), "1 ann [12 300]")
	days.Add(1)
	expect(t, show(runs.Period("last2").Top(1)), "1 ann [7 320]")

	stored := ok(runs.Info()).Definition
	expect(t, slices.Equal(stored.Combined, def.Combined) && slices.Equal(stored.Periods, def.Periods), true)
}
