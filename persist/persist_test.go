package persist_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/persist"
	"github.com/tiebreakdb/tiebreak/server"
)

func TestErrorsHaveTheirKinds(t *testing.T) {
	if _, err := persist.Open(t.TempDir(), persist.WithSync(7)); !errors.Is(err, engine.ErrInvalid) {
		t.Errorf("an unknown sync mode: got %v", err)
	}

	inMemory := engine.New()
	defer func() { must(t, inMemory.Close()) }()
	_, statErr := persist.Stat(inMemory)
	if err := persist.Save(inMemory); !errors.Is(err, engine.ErrInvalid) || !errors.Is(statErr, engine.ErrInvalid) {
		t.Errorf("a DB in memory: got %v and %v", err, statErr)
	}

	dir := t.TempDir()
	db := open(t, dir)
	must(t, db.Close())
	if err := persist.Save(db); !errors.Is(err, engine.ErrClosed) {
		t.Errorf("a closed DB: got %v", err)
	}

	must(t, os.Remove(filepath.Join(dir, earlyLog)))
	if _, err := persist.Open(dir); !errors.Is(err, engine.ErrDamaged) || !strings.Contains(err.Error(), earlyLog) {
		t.Errorf("a missing log: got %v", err)
	}
}

func TestErasedNameIsInNoFileAfterTwoSnapshots(t *testing.T) {
	const name = "a-name-to-forget"
	for _, erase := range []string{"LB.ERASE " + name, "LB.ERASE " + name + " AS anon"} {
		dir := t.TempDir()
		c := casetest.Dial(t, servertest.Serve(t, open(t, dir), server.Options{ManualClock: true}).Addr)
		onDiskAfter := func(commands ...string) bool {
			for _, command := range commands {
				if reply := c.Do(strings.Fields(command)...); reply.Type == casetest.ErrorType {
					t.Fatalf("%s: %s", command, reply)
				}
			}
			image, err := crashfs.ReadImage(dir)
			must(t, err)
			for _, content := range image {
				if bytes.Contains(content, []byte(name)) {
					return true
				}
			}
			return false
		}
		if !onDiskAfter(
			"LB.CREATE b BY score DESC FIELD note TEXT PERIOD day PERIOD all TEAMS 1 REMEMBER 864000",
			"LB.JOIN b red "+name,
			"LB.WRITE b other SET score 2",
			"LB.WRITE b "+name+" SET score 1 SET note "+name+" ID "+name+" WITHROW",
			"LB.CLOCK 1970-01-02T00:00:00Z",
			"LB.HIDE b "+name,
			"SAVE", erase, "SAVE",
		) {
			t.Errorf("%s: the name cannot be found where it must still be", erase)
		}
		if onDiskAfter("SAVE") {
			t.Errorf("%s: the name is still on disk", erase)
		}
	}
}
