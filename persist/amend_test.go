package persist_test

import (
	"os"
	"testing"

	"github.com/tiebreakdb/tiebreak/engine"
)

func TestPeriodsOfTheFirstReleaseCanBeAmended(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(sample("testdata/v1").path("data"))))
	db := open(t, dir)
	amend := func(key, period, member string, change engine.Clause, want int) {
		t.Helper()
		if rank, err := db.Board(key).Amend(period).Write(member, change); rank != want || err != nil {
			t.Errorf("%s in %s of %s has rank %d (%v), want %d", member, period, key, rank, err, want)
		}
	}
	amend("league", "2026-01-30", "bob", engine.Add("points", 3), 1)
	amend("cup", "2026-W05", "bob", engine.Set("goals", 3), 2)
	amend("cup", "2026-W05", "ann", engine.Set("goals", 2), 2)
	amend("cup", "2026-W05", "ann", engine.Set("goals", 3), 1) // she keeps her place among ties

	must(t, db.Close())
	teams, err := open(t, dir).Board("league").Period("2026-01-30").Teams().Top(1)
	if err != nil || teams[0].Member != "blue" {
		t.Errorf("the teams are %v (%v), want blue first", teams, err)
	}
}
