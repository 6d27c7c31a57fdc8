package importer_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/internal/tool/importer"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/server"
)

const race = "BY score DESC BY lap_time ASC FIELD lap_time DECIMAL 3 FIELD car TEXT"

// A fixture is a server with one board, called b.
type fixture struct {
	*servertest.Client
	t     *testing.T
	addr  string
	notes strings.Builder
}

func newFixture(t *testing.T, definition string) *fixture {
	t.Helper()
	s := servertest.Start(t, server.Options{})
	f := &fixture{Client: s.Dial(), t: t, addr: s.Addr}
	f.expect("LB.CREATE b "+definition, `"OK"`)
	return f
}

func (f *fixture) expect(command, want string) {
	f.t.Helper()
	if got := f.Do(strings.Fields(command)...).JSON(); got != want {
		f.t.Errorf("%s:\ngot  %s\nwant %s", command, got, want)
	}
}

// check completes the options, and checks a file with the given contents.
func (f *fixture) check(im *importer.Import, contents string) error {
	f.t.Helper()
	path := filepath.Join(f.t.TempDir(), "rows")
	if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
		f.t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { _ = file.Close() })
	im.Server, err = remote.Parse(f.addr, "")
	if err != nil {
		f.t.Fatal(err)
	}
	im.Key, im.Member, im.Messages = cmp.Or(im.Key, "b"), cmp.Or(im.Member, "member"), &f.notes
	return im.Check(f.t.Context(), file)
}

func (f *fixture) load(im importer.Import, contents string) importer.Result {
	f.t.Helper()
	if err := f.check(&im, contents); err != nil {
		f.t.Fatal(err)
	}
	result, err := im.Write(f.t.Context())
	if err != nil {
		f.t.Fatal(err)
	}
	return result
}

func (f *fixture) expectNotes(want string) {
	f.t.Helper()
	if got := f.notes.String(); got != want {
		f.t.Errorf("got the notes\n%swant\n%s", got, want)
	}
}

func TestEverySpellingOfAFileGivesTheSameRows(t *testing.T) {
	for name, c := range map[string]struct {
		options importer.Import
		file    string
	}{
		"clean":           {file: "member,score,lap_time,car\n007,1234567,61.234,red\nZoë,-3,1000.5,\n"},
		"header":          {file: "Results, by score\n\n CAR ,Lap Time,notes,Member,SCORE\nred,61.234,x,007,1234567\n,1000.5,y,Zoë,-3\n"},
		"decimal commas":  {file: "member;score;lapTime;car\n007;1.234.567;61,234;red\nZoë;−3;1\u202f000,5;\n"},
		"thousands":       {file: "member,score,lap_time,car\n007,\"1,234,567\",61.234,red\nZoë,-3.0,\"1,000.5\",\n"},
		"wide digits":     {file: "ｍｅｍｂｅｒ,score,lap_time,car\n007,１，２３４，５６７,６１．２３４,red\nZoë,－３,1000.5,\n"},
		"exponents":       {file: "member;score;lap_time;car\n007;1,234567E+06;61234e-3;red\nZoë;-3;1000.5;\n"},
		"chosen point":    {importer.Import{Decimal: importer.Point}, "member;score;lap_time;car\n007;1'234'567;61.234;red\nZoë;-3;1000.5;\n"},
		"chosen comma":    {importer.Import{Decimal: importer.Comma}, "member\tscore\tlap_time\tcar\n007\t1234567\t61,234\tred\nZoë\t-3\t1.000,5\t\n"},
		"member column":   {importer.Import{Member: "driver id"}, "Driver_ID,score,lap_time,car\n007,1234567,61.234,red\nZoë,-3,1000.5,\n"},
		"bars":            {file: "member|score|lap_time|car\n007|1234567|61.234|red\nZoë|-3|1000.5|\n"},
		"named separator": {file: "\ufeffsep=^\r\nmember^score^lap_time^car\r\n007^1,234,567^61.234^red\r\nZoë^-3^1000.5^\r\n"},
		"other columns": {
			importer.Import{Columns: map[string]string{"score": "total pts", "car": "lap_time", "lap_time": "Time, s"}},
			"member,score,Total Pts,\"Time, s\",lap_time\n007,x,1234567,61.234,red\nZoë,y,-3,1000.5,\n",
		},
		"JSON Lines": {file: `{"member":"007","score":1234567,"lap_time":61.234,"car":"red","tags":[]}
			{"Lap Time":"1000.5","score":-3.000,"member":"Zoë","car":null}`},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, race)
			f.load(c.options, c.file)
			f.expect("LB.TOP b -1", `[[1,"007","1234567","61.234","red"],[2,"Zoë","-3","1000.500",null]]`)
		})
	}
}

func TestABadFileIsRefusedWithItsPlaceAndCause(t *testing.T) {
	f := newFixture(t, race)
	for _, c := range []struct {
		options    importer.Import
		file, want string
	}{
		{file: "member,score\na,1\n\nb,lots\n", want: "line 4, column 2 'score': 'lots' is not a number"},
		{file: "member,score\na,0.5\n", want: "line 2, column 2 'score': the field is INT and cannot hold '0.5'"},
		{file: "member,score\na,1e19\n", want: "'1e19' is out of the range of INT"},
		{file: "member,score\na,1e999999999\n", want: "out of the range"},
		{file: "member,score\na,\"1,234\"\n", want: "'1,234' could be 1234 or 1.234: name the file's decimal mark with --decimal"},
		{file: "member,score\na,1.000\n", want: "'1.000' could be 1000 or 1.000"},
		{file: "member;score\na;-1,000\n", want: "'-1,000' could be -1000 or -1.000"},
		{file: "member;lap_time\na;61.234\n", want: "'61.234' could be 61234 or 61.234"},
		{file: "member;lap_time\na;1,234\nb;0.5\n", want: "line 2, column 2 'lap_time': the file has decimal points too"},
		{file: "member\tlap_time\na\t1,5\n", want: "'1,5' is a number only with --decimal comma"},
		{importer.Import{Decimal: importer.Comma}, "member;lap_time\na;1.5\n", "'1.5' is a number only with --decimal point"},
		{file: "member;score\na;12.34.56\n", want: "is not a number"},
		{file: "member,score\n,1\n", want: "line 2, column 1 'member': the member is missing"},
		{file: "member,score\n" + strings.Repeat("a", 4097) + ",1\n", want: "4097 bytes, and the limit is 4096"},
		{file: "member,car\na," + strings.Repeat("a", 65537), want: "65537 bytes, and the limit is 65536"},
		{file: "member,score\na,1\nb,2\nTotal:,3\n,\n", want: "line 4, column 2 'score': this is the sum of the rows above"},
		{file: "rank,member,score\n1,a,2\n2,b,1\n,Sum,3\n", want: "line 4, column 3 'score': this is the sum of the rows above"},
		{file: "member,score\na,10²\n", want: "'10²' is not a number"},
		{file: "member,score,score\n", want: "line 1, column 3 'score': column 2 has the same name"},
		{file: "member,Score,SCORE\n", want: "column 2 has the same name"},
		{file: "player,score\na,1\n", want: "(--member names another) and at least one of the fields 'score', 'lap_time', 'car' (--column names another); the nearest line has 'player', 'score'"},
		{file: "Name,Points\na,1\n", want: "the nearest line has 'Name', 'Points'"},
		{file: "member:score\na:1\n", want: "no line has columns set off by commas, semicolons, tabs or bars"},
		{file: "member,score\na,45%\nb,7\n", want: "line 3, column 2 'score': this number has no sign and that of line 2 has the sign '%'"},
		{file: "member,score\na,$5\nb,US$7\n", want: "has the sign 'US$' and that of line 2 has the sign '$'"},
		{file: "member,score\na,(18)\n", want: "if it is negative, write its minus sign first"},
		{file: "member,score\na,$5%\n", want: "'$5%' is not a number"},
		{file: "member,score\na,\"$1,200\"\n", want: "'1,200' could be 1200 or 1.200"},
		{file: "member;lap_time\na;1,234 €\nb;0.5 €\n", want: "the file has decimal points too"},
		{file: "member,lap_time\na,1:29.179\n", want: "is DECIMAL 3 and cannot hold '1:29.179': declare FIELD lap_time DURATION 3"},
		{file: "member,score\na,00:23:11\n", want: "declare FIELD score DURATION 0"},
		{file: "member,score\na,DNF\n", want: "'DNF' is not a number\nto list such a row last, add --unset DNF"},
		{importer.Import{Columns: map[string]string{"Pts": "score"}}, "member,score\n", "'Pts' is not among the fields"},
		{importer.Import{Columns: map[string]string{"car": "Auto"}}, "member,score,car\na,1,x\n", "no column 'Auto', which --column names"},
		{importer.Import{Create: []string{"BY", "score"}}, "member,score\n", "the clauses of --create: "},
		{file: `{"member":"a","score":[1]}`, want: "line 1, column 2 'score': '[1]' is not a number"},
		{file: `{"member":{},"score":1}`, want: "an array or object is not a value"},
		{file: `{"name":"a","score":1}`, want: "line 1: the line has no key 'member'"},
		{file: `{"member":"a","points":1}`, want: "no line has any of the fields"},
		{file: "member,score,lap_time\n" + strings.Repeat("a,x,y\n", 30), want: "the file has 60 faults, and these are the first:\nline 2, column 2"},
		{importer.Import{Team: "club"}, "member,score,club\n", "--team needs a board with TEAMS"},
		{importer.Import{Key: "other"}, "member,score\n", "there is no board 'other'"},
	} {
		if err := f.check(&c.options, c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q:\ngot  %v\nwant %s", c.file, err, c.want)
		}
	}
	f.expect("LB.COUNT b", "0")
}

func TestNotesSayWhatIsLeftOut(t *testing.T) {
	f := newFixture(t, race)
	f.load(importer.Import{}, "Finals\nmember,score,Score,e-mail,,\na,1,2,x,,\nb,,,y,z,\nTotal,5\n")
	f.expect("LB.TOP b -1", `[[1,"Total","5",null,null],[2,"a","1",null,null]]`)
	f.expectNotes(`Skipped 1 line above the header.
Skipped columns: 'Score', 'e-mail', column 5.
Fields without a column, left as they are: 'lap_time', 'car'.
Skipped 1 row with a member but no value, the first on line 4.
`)
}

func TestAnExportedMemberMayLookLikeATotal(t *testing.T) {
	f := newFixture(t, "BY score ASC")
	f.load(importer.Import{}, "rank,member,score\n1,a,1\n2,b,2\n3,Total,3\n")
	f.expect("LB.RANK b Total", `[3,"Total","3"]`)
}

func TestModes(t *testing.T) {
	for mode, want := range map[importer.Mode]string{
		importer.Set:  `[[1,"b","11","7.000","old"],[2,"a","9","1.000","new"]]`,
		importer.Add:  `[[1,"b","21","7.000","old"],[2,"a","19","6.000","new"]]`,
		importer.Best: `[[1,"b","11","7.000","old"],[2,"a","10","5.000","old"]]`,
	} {
		f := newFixture(t, race)
		f.load(importer.Import{}, "member,score,lap_time,car\na,10,5,old\nb,10,7,old\n")
		f.load(importer.Import{Mode: mode}, "member,score,lap_time,car\na,9,1,new\nb,11,,\n")
		f.expect("LB.TOP b -1", want)
	}
	err := newFixture(t, "BY score DESC CAP 3").check(&importer.Import{Mode: importer.Add}, "member,score\n")
	if err == nil || !strings.Contains(err.Error(), "CAP") {
		t.Errorf("adding to a board with a cap: got %v", err)
	}
}

func TestPointsCountForTheTeamOnTheirLine(t *testing.T) {
	f := newFixture(t, "BY score DESC FIELD club TEXT TEAMS 1")
	f.load(importer.Import{Team: "club", Mode: importer.Add}, "member,Club,score\na,red,5\nb,blue,4\na,blue,2\nb,,1\nc,red,\n")
	f.expect("LB.TOP b -1 TEAMS", `[[1,"blue","7"],[2,"red","5"]]`)
	f.expect("LB.TOP b -1 WITHTEAM", `[[1,"a","7","blue","blue"],[2,"b","5","blue","blue"],[3,"c",null,"red","red"]]`)
	if err := f.check(&importer.Import{Team: "side"}, "member,score\n"); err == nil || !strings.Contains(err.Error(), "no column 'side'") {
		t.Errorf("without the team's column: got %v", err)
	}
}

func TestAHeaderThatFitsTwoFieldsIsRefused(t *testing.T) {
	err := newFixture(t, "BY lap DESC BY Lap DESC").check(&importer.Import{}, "member,LAP\n")
	if err == nil || !strings.Contains(err.Error(), "could be the field 'lap' or 'Lap'") {
		t.Errorf("got %v", err)
	}
}

// tied returns a file of n rows with one score, whose members are their lines.
func tied(n int) string {
	var file strings.Builder
	file.WriteString("member,score\n")
	for line := 2; line < n+2; line++ {
		fmt.Fprintf(&file, "%d,1\n", line)
	}
	return file.String()
}

func TestTheFilesOrderIsTheOrderOfArrival(t *testing.T) {
	f := newFixture(t, "BY score DESC")
	f.load(importer.Import{}, tied(20000))
	rows := f.Do("LB.TOP", "b", "-1").Items
	for i, row := range rows {
		if member := row.Items[1].Text; member != fmt.Sprint(i+2) {
			t.Fatalf("position %d has line %s", i, member)
		}
	}
	if len(rows) != 20000 {
		t.Errorf("got %d rows", len(rows))
	}
}
