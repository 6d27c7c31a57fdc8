package test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// Remembered writes are freed a few at a time, which must not show.
func TestManyTokensRunOutAtOnce(t *testing.T) {
	_, c := startWithoutBackground(t)
	mustDo(t, c, "LB.CREATE b BY n DESC REMEMBER 60", "LB.WRITE b ann SET n 0")
	info := mustDo(t, c, "LB.INFO b").String()
	const tokens = 10_000
	var lines []string
	for i := range tokens {
		lines = append(lines, fmt.Sprint("LB.WRITE b ann ADD n 1 ID t", i))
	}
	mustDo(t, c, lines...)
	last := lines[tokens-1]
	mustDo(t, c, last, "LB.CLOCK 1970-01-01T00:01:00Z", last, last)
	expect(t, c, "LB.RANK b ann", `[1,"ann","10001"]`)

	for range 100 {
		mustDo(t, c, "LB.CLOCK 1970-01-01T00:02:00Z")
	}
	expect(t, c, "LB.INFO b", info) // with the memory that it took at first
}

// A board from a time when Paris kept Tokyo's hours meets today's rules.
func TestNewZoneRulesLeaveThePastAlone(t *testing.T) {
	db, c := startWithoutBackground(t)
	mustDo(t, c, "LB.CLOCK 2026-01-05T00:00:00Z")
	tokyo, err := period.LoadZone("Asia/Tokyo")
	if err != nil {
		t.Fatal(err)
	}
	var create op.CreateBoard
	if err := create.Parse([]byte("old"), bytes.Fields([]byte("BY n DESC PERIOD day ZONE Europe/Paris"))); err != nil {
		t.Fatal(err)
	}
	paris := create.Zone.WithRelease("2026a")
	create.Zone = paris.Revise(tokyo, 0).WithRelease("2025a")
	if err := db.Write(0, &create); err != nil {
		t.Fatal(err)
	}
	mustDo(t, c, "ZADD old 1 ann", "LB.CLOCK 2026-01-06T00:00:00Z", "ZADD old 1 ann 2 bob")

	if err := db.Write(0, &op.LearnZone{Zone: paris}); err != nil {
		t.Fatal(err)
	}
	mustDo(t, c, "LB.CLOCK 2026-01-06T22:59:59Z")
	expect(t, c, "LB.PERIODS old", `[["2026-01-06","2026-01-06T00:00:00+09:00","2026-01-07T00:00:00+01:00",2],`+
		`["2026-01-05","2026-01-05T00:00:00+09:00","2026-01-06T00:00:00+09:00",1]]`)
	mustDo(t, c, "LB.CLOCK 2026-01-06T23:00:00Z")
	expect(t, c, "LB.COUNT old", "0")
}

// Only the alias's place tells a walk where it is, once a restart has lost the name.
func TestWalkIsNotDisturbedByAmendingAnotherPeriod(t *testing.T) {
	s := startInProcess(t, true)
	c := casetest.Dial(t, s.Addr())
	mustDo(t, c, "LB.CREATE b BY n DESC TIES MEMBER PERIOD day", "ZADD b 1 ann 1 bob 1 cy 1 di", "LB.CLOCK 1970-01-03T00:00:00Z",
		"LB.AMEND b day:-2 di DELETE")
	cursor := mustDo(t, c, "LB.PAGE b 0 2 PERIOD day:-2").Items[0].Text
	mustDo(t, c, "LB.ERASE bob AS zed", "LB.AMEND b day:-1 ann SET n 5")
	s.reopen()
	expect(t, casetest.Dial(t, s.Addr()), "LB.PAGE b "+cursor+" 9", `["0",[[3,"cy","1"]]]`)
}
