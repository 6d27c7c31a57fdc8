package engine_test

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
)

func TestTemplates(t *testing.T) {
	db := engine.New()
	defer func() { _ = db.Close() }()
	def := engine.Definition{By: []engine.Term{engine.Desc("score")}, ZSet: true}
	old := db.SortedSet("rank:old")
	_, errAdd := old.Add(engine.Entry{Member: "abe", Score: math.Inf(1)})
	errAdopt := db.AdoptTemplate("rank:", def)
	_, errTie := old.Add(engine.Entry{Member: "zoe", Score: math.Inf(1)})
	entries, errRange := old.Reverse().Range(0, 1)
	if err := errors.Join(errAdd, errAdopt, errTie, errRange); err != nil || entries[0].Member != "abe" {
		t.Fatalf("the adopted set leads with %v (%v)", entries, err)
	}
	if _, err := old.Add(engine.Entry{Member: "ann", Score: 1}, engine.Entry{Member: "nan", Score: math.NaN()}); err == nil {
		t.Error("a board took NaN")
	}
	if info, err := db.Board("rank:new").Info(); err != nil || !info.Definition.ZSet || info.Rows != 0 {
		t.Errorf("a missing key under the template is %+v (%v)", info, err)
	}
	templates, err := db.Templates()
	if err != nil || len(templates) != 1 || templates[0].Prefix != "rank:" || !slices.Equal(templates[0].Definition.By, def.By) {
		t.Errorf("the templates are %+v (%v)", templates, err)
	}
	if deleted, err := db.DeleteTemplate("rank:"); !deleted || err != nil {
		t.Errorf("DeleteTemplate = %t, %v", deleted, err)
	}
	if _, err := db.Board("rank:new").Info(); !errors.Is(err, engine.ErrNoBoard) {
		t.Errorf("a missing key with no template gives %v", err)
	}
}

func TestTheNumberOfTemplatesIsLimited(t *testing.T) {
	db := engine.New()
	defer func() { _ = db.Close() }()
	def := engine.Definition{By: []engine.Term{engine.Desc("score")}}
	for i := range 1025 {
		if err := db.SetTemplate(strconv.Itoa(i%1024), def); err != nil {
			t.Fatal(err)
		}
	}
	if db.SetTemplate("more", def) == nil {
		t.Error("a DB took 1,025 templates")
	}
}

// The data's time moves only when something is due, and here no board is.
func TestAMissingKeyShowsThePresentPeriodOfItsTemplate(t *testing.T) {
	var now atomic.Int64
	now.Store(time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC).Unix())
	db := engine.New(engine.WithClock(func() time.Time { return time.Unix(now.Load(), 0) }))
	defer func() { _ = db.Close() }()
	if err := db.SetTemplate("", engine.Definition{By: []engine.Term{engine.Desc("score")}, Periods: []engine.PeriodKind{engine.Day}}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"2026-03-02", "2026-03-03", "2026-03-04"} {
		if periods, err := db.Board("any").Periods(); err != nil || len(periods) != 1 || periods[0].Label != want {
			t.Errorf("the periods are %v (%v), want %s", periods, err, want)
		}
		now.Add(24 * 60 * 60)
	}
}
