package persist_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/backup"
	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/disk/local"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/wire"
	"github.com/tiebreakdb/tiebreak/persist"
)

const firstRelease = sample("testdata/v1")

// Nodes of the first release read what a later one writes at their level.
func TestFirstLevelIsWrittenAsTheFirstReleaseDid(t *testing.T) {
	for i, record := range firstRelease.records(t) {
		batch, err := core.DecodeRecord(record)
		must(t, err)
		if again := batch.AppendRecord(nil); !bytes.Equal(again, record) {
			t.Errorf("record %d:\n got %q\nwant %q", i+1, again, record)
		}
	}
	for _, want := range [][]byte{firstRelease.savedState(t), firstRelease.finalState(t)} {
		db := core.New(core.Options{})
		must(t, db.Restore(bytes.NewReader(want)))
		var got bytes.Buffer
		must(t, db.Snapshot().Save(&got))
		if !bytes.Equal(got.Bytes(), want) {
			t.Errorf("the saved state:\n got %q\nwant %q", got.Bytes(), want)
		}
	}
}

// expectLevel checks every header in dir, and that of a backup of db.
func expectLevel(t *testing.T, dir string, db *engine.DB, want wire.Level) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	must(t, err)
	snapshot := (*core.DB)(db).Snapshot()
	defer snapshot.Release()
	var file bytes.Buffer
	must(t, backup.Write(&file, snapshot.Save))
	levels := []wire.Level{snapshot.Level(), header.Level(file.Bytes())}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		must(t, err)
		levels = append(levels, header.Level(content[bytes.LastIndex(content, []byte("TIEBK")):]))
	}
	if len(paths) < 2 || slices.Min(levels) != want || slices.Max(levels) != want {
		t.Errorf("the data, a backup and %v are at the levels %v, want %d", paths, levels, want)
	}
}

func TestKeepFormatHoldsTheLevelAndOpenRaisesIt(t *testing.T) {
	for name, prepare := range map[string]func(dir string) error{
		"new":           func(string) error { return nil },
		"first release": func(dir string) error { return os.CopyFS(dir, os.DirFS(firstRelease.path("data"))) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, prepare(dir))
			var messages bytes.Buffer
			visit := func(want wire.Level, options ...persist.Option) {
				t.Helper()
				db := open(t, dir, append(options, persist.WithLogger(slog.New(slog.NewTextHandler(&messages, nil))))...)
				_, err := db.Delete("nothing")
				must(t, err)
				must(t, persist.Save(db))
				must(t, persist.Save(db)) // after which no older file is left
				expectLevel(t, dir, db, want)
				must(t, db.Close())
				if said := strings.Count(messages.String(), "older releases can no longer read"); said != int(want-wire.Level1) {
					t.Errorf("the log says:\n%s", &messages)
				}
			}
			visit(wire.Level1, persist.WithKeepFormat())
			visit(wire.Newest)
			visit(wire.Newest)
			visit(wire.Newest, persist.WithKeepFormat())
		})
	}
}

func TestRaisedDirectoryStaysRaisedWithNoRecord(t *testing.T) {
	dir := t.TempDir()
	must(t, open(t, dir).Close())
	expectLevel(t, dir, open(t, dir, persist.WithKeepFormat()), wire.Newest)
}

func TestRestoredDirectoryHasTheLevelOfItsData(t *testing.T) {
	for level := wire.Level1; level <= wire.Newest; level++ {
		db, dir := core.New(core.Options{}), t.TempDir()
		db.Apply(&core.Batch{Level: level})
		must(t, local.Create(vfs.OS{}, dir, db.Snapshot().Save))
		expectLevel(t, dir, (*engine.DB)(db), level)
	}
}
