package importer_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/tool/importer"
)

func TestRowsAreWrittenAtTheirTimes(t *testing.T) {
	f := newFixture(t, "BY n DESC PERIOD day ZONE Asia/Tokyo DAYSTART 04:00 GRACE 3153600000")
	f.load(importer.Import{At: "when", Mode: importer.Add}, `member;When;n
a;2020-03-14;1
a;2020-03-15 03:59;2
a;14.03.2020 18:30:05;4
a;3/14/2020 6:30 pm;8
a;2020-03-14T18:59:59.5Z;16
a;1584172800000;32
b;2020-03-14T19:00:00Z;1
b;15/03/2020 04:00;2
`)
	f.expectNotes("")
	f.expect("LB.TOP b -1 PERIOD 2020-03-14", `[[1,"a","63"]]`)
	f.expect("LB.TOP b -1 PERIOD 2020-03-15", `[[1,"b","3"]]`)
}

func TestBadTimesAreFoundBeforeWriting(t *testing.T) {
	f := newFixture(t, "BY n DESC PERIOD day GRACE 172800")
	for cell, want := range map[string]string{
		"03/04/2026": "could be 2026-03-04 or 2026-04-03",
		"3/14/20":    "no year of four digits",
		"2020-02-30": "is not a time",
		"1584172800": "is not a time",
		"":           "the time is missing",
		"2020-03-14": "final or beyond RETAIN",
		"9000-01-01": "ahead of the server's time",
	} {
		file := "member,when,n\na," + time.Now().Format(time.RFC3339) + ",1\nb," + cell + ",1\n"
		if err := f.check(&importer.Import{At: "when"}, file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", cell, err, want)
		}
	}
}

func TestTimesOnTheDaysOfAClockChange(t *testing.T) {
	f := newFixture(t, "BY n DESC PERIOD every 1h ZONE Europe/Paris GRACE 3153600000")
	for cell, want := range map[string]string{
		"2020-03-29 02:30": "the clocks of Europe/Paris skip '2020-03-29 02:30'",
		"2020-10-25 02:30": "could be 2020-10-25T02:30:00+02:00 or 2020-10-25T02:30:00+01:00",
	} {
		if err := f.check(&importer.Import{At: "when"}, "member,when,n\na,"+cell+",1\n"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", cell, err, want)
		}
	}
	f.load(importer.Import{At: "when"}, "member,when,n\na,2020-03-29 01:30,1\nb,2020-03-29 03:30,2\nc,2020-10-25 03:30,3\n")
	f.expect("LB.TOP b -1 PERIOD 2020-03-29T00:00Z", `[[1,"a","1"]]`)
	f.expect("LB.TOP b -1 PERIOD 2020-03-29T01:00Z", `[[1,"b","2"]]`)
	f.expect("LB.TOP b -1 PERIOD 2020-10-25T02:00Z", `[[1,"c","3"]]`)

	// Both readings are in one day.
	f = newFixture(t, "BY n DESC PERIOD day ZONE Europe/Paris GRACE 3153600000")
	f.load(importer.Import{At: "when"}, "member,when,n\na,2020-10-25 02:30,1\n")
	f.expect("LB.TOP b -1 PERIOD 2020-10-25", `[[1,"a","1"]]`)
}

func TestGapsAreNotReadAsTimes(t *testing.T) {
	f := newFixture(t, "BY time ASC FIELD time DURATION 3")
	const results = "member,time\nann,1:32:03.897\nbob,+22.457\ncy,+1:02.100\n"
	const want = "line 3, column 2 'time': '+22.457' looks like a gap to '1:32:03.897' on line 2"
	if err := f.check(&importer.Import{}, results); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
	f.load(importer.Import{}, "member,time\nann,0\nbob,+22.457\n") // gaps alone
	f.load(importer.Import{Mode: importer.Add}, "member,time\nann,10\nbob,+5\n")
	f.expect("LB.TOP b -1", `[[1,"ann","10.000"],[2,"bob","27.457"]]`)
}

func TestAKindThatSkipsRowsIsNoted(t *testing.T) {
	f := newFixture(t, "BY n DESC PERIOD week PERIOD all")
	f.load(importer.Import{At: "when"}, "member,when,n\na,2020-03-14,1\n")
	f.expectNotes("PERIOD week skips 1 row whose period is final or beyond RETAIN, the first on line 2.\n")
	f.expect("LB.TOP b -1 PERIOD all", `[[1,"a","1"]]`)
}

func TestRowsAmendOnePeriod(t *testing.T) {
	f := newFixture(t, "BY n DESC PERIOD week PERIOD all")
	f.load(importer.Import{Amend: "2020-W11"}, "member,n\na,5\nb,7\n")
	f.load(importer.Import{Amend: "2020-W11", Mode: importer.Add}, "member,n\na,3\nb,-\n")
	f.expect("LB.TOP b -1 PERIOD 2020-W11", `[[1,"a","8"],[2,"b","7"]]`)
	f.expect("LB.COUNT b PERIOD all", "0")
}
