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
