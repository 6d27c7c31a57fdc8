package engine_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
)

func throughJSON[T any](v T) (read T) {
	ok(0, json.Unmarshal(ok(json.Marshal(v)), &read))
	return read
}

func TestEveryClauseSurvivesJSON(t *testing.T) {
	db, _ := newDB(t)
	given := map[string]bool{}
	for i, def := range []engine.Definition{
		{By: byScore, ZSet: true},
		{By: byScore, Cap: 5, Ties: engine.TiesLast, Ranks: engine.SharedRanks(1), Remember: time.Hour, Retain: engine.RetainLast(0)},
		{By: []engine.Term{engine.Desc("CARRY"), engine.Carry(), engine.Asc("total/count")}, Ranks: engine.DenseRanks(1), Periods: []engine.PeriodKind{engine.Round}},
		{By: byScore, Fields: []engine.Field{{Name: "name", Type: engine.Text}, {Name: "score", Type: engine.Duration(3)}}, FieldsFirst: true, Teams: 1},
		{
			By: byScore, Fields: []engine.Field{{Name: "cash", Type: engine.Decimal(2)}}, Computed: []engine.Computed{{Field: "score", Expression: "3*won + drawn"}},
			Groups: []engine.Group{{Field: "tier"}, {Field: "league", Size: 30, Per: "tier"}}, Profiles: []string{"tier"},
			Qualify: engine.Threshold{Field: "cash", AtLeast: engine.ValueOf("92233720368547758.07")},
		},
		{By: byScore, Fields: []engine.Field{{Name: "score", Type: engine.Float}}, Qualify: engine.Threshold{Field: "score", AtLeast: engine.ValueOf(1e-300)}},
		{
			By: byScore, Periods: []engine.PeriodKind{engine.Week, engine.Last(4, engine.Week), engine.Every(time.Hour)},
			Combined: []engine.Combined{{Field: "score", By: engine.CombineMax}}, Zone: "Europe/Paris", DayStart: 4 * time.Hour,
			WeekStart: new(time.Sunday), Opens: firstDay, Closes: firstDay.AddDate(1, 0, 0), Grace: time.Minute,
		},
	} {
		key := strconv.Itoa(i)
		stored := ok(ok(db.CreateBoard(key, def)).Info()).Definition
		if read := throughJSON(def); !reflect.DeepEqual(read, def) {
			t.Errorf("got %+v from %+v", read, def)
		}
		ok(db.CreateBoard(key, throughJSON(stored))) // which refuses another definition
		for field, value := range reflect.ValueOf(def).Fields() {
			given[field.Name] = given[field.Name] || !value.IsZero()
		}
	}
	for name, isGiven := range given {
		if !isGiven {
			t.Errorf("no definition above has %s", name)
		}
	}
}

func TestADefinitionCanBeInspected(t *testing.T) {
	var def engine.Definition
	expect(t, json.Unmarshal([]byte(`{"By":["score desc","carry","a/b ASC"],"Ranks":"dense 2","Retain":"0"}`), &def), nil)
	expect(t, fmt.Sprint(def.By[0].Name(), def.By[0].Descending(), def.By[2].Name(), def.By[2].Descending()), "scoretruea/bfalse")
	expect(t, def.By[1], engine.Carry())
	expect(t, fmt.Sprint(def.Ranks.Terms(), def.Ranks.Dense(), engine.SharedRanks(1).Dense(), engine.Ranks{}.Terms()), "2 true false 0")
	expect(t, fmt.Sprint(def.Retain.Periods())+", "+fmt.Sprint(engine.Retention{}.Periods()), "0 true, 0 false")
	expect(t, throughJSON(engine.Ranks{}), engine.Ranks{})
	expect(t, throughJSON(engine.Retention{}), engine.Retention{})
}

// The first release wrote no terms, so a program had to supply them after reading.
func TestADefinitionFromTheFirstReleaseIsRead(t *testing.T) {
	const written = `{"By":[{}],"Fields":[{"Name":"note","Type":"TEXT"}],"Ties":"LAST","Ranks":{},"Cap":5,` +
		`"Remember":60000000000,"Periods":["day"],"Zone":"Europe/Paris","Retain":{},"Teams":0}`
	def := engine.Definition{Retain: engine.RetainLast(3)}
	expect(t, json.Unmarshal([]byte(written), &def), nil)
	want := engine.Definition{
		By: []engine.Term{{}}, Fields: []engine.Field{{Name: "note", Type: engine.Text}}, Ties: engine.TiesLast, Cap: 5,
		Remember: time.Minute, Periods: []engine.PeriodKind{engine.Day}, Zone: "Europe/Paris", Retain: engine.RetainLast(3),
	}
	if again := throughJSON(def); !reflect.DeepEqual(def, want) || !reflect.DeepEqual(again, want) {
		t.Errorf("got %+v, and then %+v", def, again)
	}
	db, _ := newDB(t)
	expectKind(t, errOf(db.CreateBoard("b", def)), engine.ErrInvalid)
}

func TestABadDefinitionInJSONIsRefused(t *testing.T) {
	for _, text := range []string{
		`{"By":["score"]}`, `{"By":["score DOWN"]}`, `{"Ranks":"DENSE"}`, `{"Ranks":"OLYMPIC 1"}`, `{"Retain":"all"}`,
		`{"By":[{"Name":"score"}]}`, `{"Retain":3}`, `{"Qualify":{"AtLeast":true}}`, `{"Qualify":{"AtLeast":1e999}}`,
	} {
		expectKind(t, json.Unmarshal([]byte(text), new(engine.Definition)), engine.ErrInvalid)
	}
	db, _ := newDB(t)
	expectKind(t, errOf(db.CreateBoard("b", engine.Definition{By: byScore, WeekStart: new(time.Weekday(7))})), engine.ErrInvalid)
}

func TestAValueKeepsItsDigitsInJSON(t *testing.T) {
	for _, text := range []string{`9223372036854775807`, `-92233720368547758.07`, `0.50`, `1e+300`, `0.30000000000000004`, `"7"`, `""`, `null`} {
		var v engine.Value
		expect(t, json.Unmarshal([]byte(text), &v), nil)
		expect(t, string(ok(json.Marshal(v))), text)
	}
}

func TestRowAsJSON(t *testing.T) {
	db, _ := newDB(t)
	b := newBoard(db, engine.Definition{Teams: 1, Fields: []engine.Field{{Name: "price", Type: engine.Decimal(2)}, {Name: "note", Type: engine.Text}}})
	ok(b.Join("red", "<ann>"))
	ok(b.Write("<ann>", engine.Set("score", math.MaxInt64), engine.Set("price", "1.5"), engine.Set("note", `"`)))
	rows := ok(b.WithTeam().Top(1))
	expect(t, string(rows[0].JSON()), `{"rank":1,"member":"\u003cann\u003e","previous":null,"team":"red","values":{"score":9223372036854775807,"price":1.50,"note":"\""}}`)
	expect(t, string(ok(json.Marshal(rows[0]))), `{"Rank":1,"Member":"\u003cann\u003e","Values":[9223372036854775807,1.50,"\""],"Team":"red","Previous":0}`)

	ok(b.Hide("\xff"))
	hidden := ok(b.Write("\xff", engine.Set("note", "\xfe"), engine.WithRow())).Row
	expect(t, string(hidden.JSON()), `{"rank":null,"member":{"base64":"/w=="},"previous":null,"team":null,"values":{"score":null,"price":null,"note":{"base64":"/g=="}}}`)

	set := ok(db.CreateBoard("set", engine.Definition{By: byScore, ZSet: true}))
	ok(db.SortedSet("set").Increment("a", math.Inf(-1)))
	expect(t, string(ok(json.Marshal(ok(set.Top(1))[0].Values))), `["-inf"]`)
}
