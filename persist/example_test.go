package persist_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/persist"
)

// tempDir stands in for the directory of a real program.
func tempDir() (dir string, remove func()) {
	dir, err := os.MkdirTemp("", "tiebreak")
	check(err)
	return dir, func() { check(os.RemoveAll(dir)) }
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// The order among ties outlives the process.
func Example() {
	dir, remove := tempDir()
	defer remove()

	// Each run of a program opens the directory and declares its boards.
	run := func(member string) {
		db, err := persist.Open(dir)
		check(err)
		defer func() { check(db.Close()) }()
		arena, err := db.CreateBoard("arena", engine.Definition{By: []engine.Term{engine.Desc("score")}})
		check(err)

		change, err := arena.Write(member, engine.Set("score", 100))
		check(err) // the write is on disk
		fmt.Println(change.Rank, member)
	}
	run("zoe")
	run("abe")
	// Output:
	// 1 zoe
	// 2 abe
}

func ExampleOpen_locked() {
	dir, remove := tempDir()
	defer remove()
	db, err := persist.Open(dir)
	check(err)
	defer func() { check(db.Close()) }()

	if _, err := persist.Open(dir); errors.Is(err, persist.ErrLocked) {
		fmt.Println("the directory is in use")
	}
	// Output: the directory is in use
}

// A lone writer waits for one fsync a write. Where a power cut may cost the
// last second, it need not.
func ExampleWithSync() {
	dir, remove := tempDir()
	defer remove()
	db, err := persist.Open(dir, persist.WithSync(persist.SyncEverySecond))
	check(err)
	defer func() { check(db.Close()) }()
	pages, err := db.CreateBoard("pages", engine.Definition{By: []engine.Term{engine.Desc("views")}})
	check(err)

	for range 1000 {
		_, err := pages.Write("/home", engine.Add("views", 1))
		check(err)
	}
	top, err := pages.Top(1)
	check(err)
	fmt.Println(top[0].Member, top[0].Get("views"))
	// Output: /home 1000
}

// Two snapshots take an erased name off the disk, and leave no log.
func ExampleSave() {
	dir, remove := tempDir()
	defer remove()
	db, err := persist.Open(dir)
	check(err)
	defer func() { check(db.Close()) }()
	arena, err := db.CreateBoard("arena", engine.Definition{By: []engine.Term{engine.Desc("score")}})
	check(err)
	_, err = arena.Write("ann", engine.Set("score", 100))
	check(err)

	_, err = db.Erase("ann")
	check(err)
	check(persist.Save(db))
	check(persist.Save(db))

	status, err := persist.Stat(db)
	check(err)
	fmt.Println(status.LogBytes, "bytes of log")
	// Output: 0 bytes of log
}

// A DB that is only in memory can be backed up too.
func ExampleBackup() {
	db := engine.New()
	defer func() { check(db.Close()) }()
	_, err := db.SortedSet("likes").Increment("ann", 3)
	check(err)
	var file bytes.Buffer
	check(persist.Backup(db, &file))

	dir, remove := tempDir()
	defer remove()
	check(persist.Restore(dir, &file))
	restored, err := persist.Open(dir)
	check(err)
	defer func() { check(restored.Close()) }()
	fmt.Println(restored.SortedSet("likes").Range(0, 10))
	// Output: [{ann 3}] <nil>
}
