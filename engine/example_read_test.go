package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// newArena returns a DB with the board "arena", on which ann has 30, bob 20 and cat 10.
func newArena() (*engine.DB, *engine.Board) {
	db := engine.New()
	arena, err := db.CreateBoard("arena", engine.Definition{
		By:     []engine.Term{engine.Desc("score")},
		Fields: []engine.Field{{Name: "city", Type: engine.Text}},
	})
	check(err)
	for member, score := range map[string]int{"ann": 30, "bob": 20, "cat": 10} {
		_, err := arena.Write(member, engine.Set("score", score))
		check(err)
	}
	return db, arena
}

// The count and the rank agree, although a write falls between them.
func ExampleDB_Read() {
	db, arena := newArena()
	defer func() { check(db.Close()) }()

	check(db.Read(func(tx *engine.Tx) error {
		count, err := tx.Board("arena").Count()
		check(err)
		_, err = arena.Write("dan", engine.Set("score", 99))
		check(err)
		row, _, err := tx.Board("arena").Rank("cat")
		fmt.Println("cat is", row.Rank, "of", count)
		return err
	}))
	// Output: cat is 3 of 3
}

// The loop meets each row once, although it moves them.
func ExampleView_Rows() {
	db, arena := newArena()
	defer func() { check(db.Close()) }()

	for row, err := range arena.Rows() {
		check(err)
		fmt.Println(row.Rank, row.Member)
		_, err = arena.Write(row.Member, engine.Set("score", 0))
		check(err)
	}
	// Output:
	// 1 ann
	// 2 bob
	// 3 cat
}

// A board is put away under another key, and kept for thirty days.
func ExampleDB_Rename() {
	db, _ := newArena()
	defer func() { check(db.Close()) }()

	check(db.Copy("arena", "practice"))
	check(db.Rename("arena", "old:arena"))
	check(db.SetExpiry("old:arena", time.Now().AddDate(0, 0, 30)))
	fmt.Println(db.Boards(""))
	fmt.Println(db.Rename("practice", "old:arena"))
	// Output:
	// [old:arena practice] <nil>
	// key 'old:arena' exists: ForceRename replaces it
}

func ExampleRow_JSON() {
	db, arena := newArena()
	defer func() { check(db.Close()) }()

	row, _, err := arena.Rank("bob")
	check(err)
	fmt.Printf("%s\n", row.JSON())
	// Output: {"rank":2,"member":"bob","previous":null,"team":null,"values":{"score":20,"city":null}}
}

func ExampleRow_Lookup() {
	db, arena := newArena()
	defer func() { check(db.Close()) }()

	row, _, err := arena.Rank("bob")
	check(err)
	for _, field := range []string{"score", "city", "town"} {
		value, found := row.Lookup(field)
		fmt.Println(field, found, value.IsSet())
	}
	// Output:
	// score true true
	// city true false
	// town false false
}

func ExampleDefinition_json() {
	text, err := json.Marshal(engine.Definition{
		By:      []engine.Term{engine.Desc("score"), engine.Asc("time")},
		Ranks:   engine.SharedRanks(1),
		Periods: []engine.PeriodKind{engine.Week},
	})
	check(err)
	fmt.Printf("%s\n", text)

	var def engine.Definition
	check(json.Unmarshal(text, &def))
	fmt.Println(def.By[0].Name(), def.By[0].Descending(), def.Ranks.Terms())
	// Output:
	// {"By":["score DESC","time ASC"],"Ranks":"SHARED 1","Periods":["week"]}
	// score true 1
}

// One write of a match is refused, so the other is not made.
func ExampleBatch_CommitAllOrNone() {
	db, arena := newArena()
	defer func() { check(db.Close()) }()

	match := db.NewBatch()
	match.Write(arena, "cat", engine.Add("score", 5))
	match.Write(arena, "bob", engine.Expect("score", 25), engine.Add("score", -5))
	_, err := match.CommitAllOrNone("match-17")
	fmt.Println(errors.Is(err, engine.ErrUnexpected))

	row, _, err := arena.Rank("cat")
	fmt.Println(row.Get("score"), err)
	// Output:
	// true
	// 10 <nil>
}

func ExampleDB_WithContext() {
	db, _ := newArena()
	defer func() { check(db.Close()) }()

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	arena := db.WithContext(ctx).Board("arena")
	fmt.Println(arena.Count())
	cancel()
	fmt.Println(arena.Count())
	// Output:
	// 3 <nil>
	// 0 context canceled
}
