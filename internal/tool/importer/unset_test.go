package importer_test

import (
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/tool/importer"
)

func TestNonFinishersAreListedLast(t *testing.T) {
	for mode, want := range map[importer.Mode]string{
		importer.Set:  `[[1,"c","89.1","DNF"],[2,"a",null,null],[3,"b",null,"-"],[4,"d",null,null]]`,
		importer.Add:  `[[1,"a","90.0",null],[2,"c","89.1","DNF"],[3,"b",null,"-"],[4,"d",null,null]]`,
		importer.Best: `[[1,"a","90.0",null],[2,"c","89.1","DNF"],[3,"b",null,"-"],[4,"d",null,null]]`,
	} {
		f := newFixture(t, "BY time DESC FIELD time DURATION 1 FIELD note TEXT")
		f.load(importer.Import{}, "member,time\na,1:30\n")
		result := f.load(importer.Import{Mode: mode, Unset: []string{"DNF", " DNS"}}, "member,time,note\na,dnf,\nb,–,-\nc,1:29.1,DNF\nd,DNS,\n")
		if result.Rows != 4 {
			t.Errorf("%s: got %v", mode, result)
		}
		f.expect("LB.TOP b -1", want)
		if mode == importer.Add {
			f.expectNotes("Fields without a column, left as they are: 'note'.\n" +
				"In 3 rows a cell has no number to add, the first for 'a' on line 2. A member that has a sum keeps it, and is not listed last.\n")
		}
	}
}

func TestProfilesAndGroupsAreSetInEveryMode(t *testing.T) {
	for _, mode := range []importer.Mode{importer.Add, importer.Best} {
		f := newFixture(t, "BY score DESC FIELD tier INT PROFILE tier GROUP heat FIELD heat INT")
		result := f.load(importer.Import{Mode: mode}, "member,score,tier,heat\na,0,1,7\na,5,2,7\nb,,3,\n")
		if result.Rows != 2 {
			t.Errorf("%s: got %v", mode, result)
		}
		f.expectNotes("Made no row from 1 line with only a team or a profile, the first on line 4.\n")
		f.expect("LB.WRITE b b SET score 1", "2")
		f.expect("LB.TOP b -1", `[[1,"a","5","2","7"],[2,"b","1","3",null]]`)
	}
}
