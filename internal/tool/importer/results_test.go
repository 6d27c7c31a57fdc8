package importer_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/tool/importer"
)

func TestAColumnMayCarryOneSign(t *testing.T) {
	f := newFixture(t, "BY share DESC BY sales DESC BY fee ASC FIELD sales DECIMAL 2 FIELD fee DECIMAL 2")
	f.load(importer.Import{}, "member,share,sales,fee\na,45%,\"$1,200.00\",12 €\nb,7 ％,-$0.50,0.5\u00a0€\nc,,$ -3,\nd,,($4.00),\n")
	f.expect("LB.TOP b -1", `[[1,"a","45","1200.00","12.00"],[2,"b","7","-0.50","0.50"],[3,"c",null,"-3.00",null],[4,"d",null,"-4.00",null]]`)
	f.expectNotes(`Read the numbers of 'share' without their sign '%'.
Read the numbers of 'sales' without their sign '$'.
Read the numbers of 'fee' without their sign '€'.
`)
}

func TestRowsThatSumUpOthersAreFoundWhereverTheyStand(t *testing.T) {
	f := newFixture(t, "BY score DESC FIELD score DECIMAL 2")
	for rows, lines := range map[string][]int{
		"Total,7 a,3 b,4":                          {2},
		"a,3 TOTAL,7 b,4":                          {3},
		"a,3 b,4 Total,7 Average,3.5":              {4, 5},
		"a,3 b,4 Total,7 Max,4":                    {4},
		"Avg.,2.33 a,3 b,4 c,0":                    {2},
		"a,1 b,2 Subtotal,3 c,5 d,6 Total,11 e,20": {4, 7},
		"Sum,3 a,1 b,2 Sum,11 c,5 d,6":             {2, 5},
		"Total,8 a,3 b,4 Average,9":                nil,
		"Total,7":                                  nil,
	} {
		err := f.check(&importer.Import{}, "member,score\n"+strings.ReplaceAll(rows, " ", "\n"))
		message := fmt.Sprint(err)
		for _, line := range lines {
			if !strings.Contains(message, fmt.Sprintf("line %d, column 2 'score': this is the ", line)) {
				t.Errorf("%s: line %d is not in %v", rows, line, err)
			}
		}
		if strings.Count(message, "\nline") != len(lines) || (err == nil) != (lines == nil) {
			t.Errorf("%s: got %v", rows, err)
		}
	}
}

func TestNamesakesAreReported(t *testing.T) {
	f := newFixture(t, "BY score DESC")
	if got := f.load(importer.Import{}, tied(3)).String(); got != "Rows imported: 3\n" {
		t.Errorf("got %q", got)
	}
	got := f.load(importer.Import{}, "member,score\nann,1\nbob,2\nbob,\nann,3\nAnn,1\nann,4\n").String()
	if want := "Rows imported: 5\nMembers: 3, since 2 rows repeated a member, such as 'ann' (lines 2 and 5), 'ann' (lines 2 and 7)\n"; got != want {
		t.Errorf("got %q", got)
	}

	// So many rows are counted in a temporary file.
	large := tied(80000) + "70000,1\n9,1\n40000,1\n2,1\n"
	got = f.load(importer.Import{}, large).String()
	if want := "Rows imported: 80004\nMembers: 80000, since 4 rows repeated a member, such as " +
		"'70000' (lines 70000 and 80002), '9' (lines 9 and 80003), '40000' (lines 40000 and 80004)\n"; got != want {
		t.Errorf("got %q", got)
	}
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	t.Setenv("TMP", missing)
	if err := f.check(&importer.Import{}, large); err != nil || !strings.Contains(f.notes.String(), "Could not look for members with several rows") {
		t.Errorf("without a temporary directory: got %v, %q", err, f.notes.String())
	}
}

func TestMembersAsSpreadsheetsSaveThem(t *testing.T) {
	f := newFixture(t, "BY score DESC")
	f.load(importer.Import{}, "member,score\n=\"007\",=\"6\"\n\"=\"\"0\"\"\"\"8\"\"\",5\n'=\"9\",4\n=\"a\"&\"b\",3\n7.65612E+16,2\n1E+15,1\n")
	f.expect("ZREVRANGE b 0 -1", `["007","0\"8","=\"9\"","=\"a\"&\"b\"","7.65612E+16","1E+15"]`)
	if notes := f.notes.String(); !strings.Contains(notes, "in 2 rows the member looks like") || !strings.Contains(notes, "'7.65612E+16' on line 6") {
		t.Errorf("got %q", notes)
	}
}

func TestARowWithOnlyATeamIsNotCounted(t *testing.T) {
	f := newFixture(t, "BY score DESC TEAMS 1")
	if got := f.load(importer.Import{Team: "club"}, "member,club,score\na,red,5\nb,blue,\n"); got.Rows != 1 {
		t.Errorf("got %v", got)
	}
	f.expectNotes("Made no row from 1 line with only a team or a profile, the first on line 3.\n")
	f.expect("LB.WRITE b b SET score 1", "2")
	f.expect("LB.TOP b -1 TEAMS", `[[1,"red","5"],[2,"blue","1"]]`)
}

func TestCreate(t *testing.T) {
	f := newFixture(t, "BY score DESC")
	job := importer.Import{Key: "new", Create: strings.Fields("BY time ASC")}
	if err := f.check(new(job), "member,time\na,slow\n"); err == nil {
		t.Error("a bad file passed")
	}
	f.expect("EXISTS new", "0")
	f.load(job, "member,time\na,2\n")
	f.load(job, "member,time\nb,1\n")
	f.expect("LB.TOP new -1", `[[1,"b","1"],[2,"a","2"]]`)

	job.Key = "b"
	err := f.check(&job, "member,time\na,2\n")
	if err == nil {
		_, err = job.Write(t.Context())
	}
	if err == nil || !strings.Contains(err.Error(), "exists with a different definition") {
		t.Errorf("got %v", err)
	}
	f.expect("LB.COUNT b", "0")
}
