package persist_test

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"log/slog"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/disk/backup"
	"github.com/tiebreakdb/tiebreak/internal/disk/local"
	"github.com/tiebreakdb/tiebreak/internal/disk/snapfile"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/persist"
	"github.com/tiebreakdb/tiebreak/server"
)

var store = flag.String("store", "", "write the files of this sample in testdata, from its history.txt")

// A sample is a directory in testdata: files that some version wrote, which
// every later one must open. See testdata/README.md.
type sample string

// A history has one SAVE, so these are its files.
const (
	earlyLog     = "log-0000000000.wal"
	snapshotFile = "snapshot-0000000001.db"
	lateLog      = "log-0000000001.wal"
)

func samples(tb testing.TB) (all []sample) {
	histories, err := filepath.Glob("testdata/*/history.txt")
	if err != nil || len(histories) == 0 {
		tb.Fatal("no samples", err)
	}
	for _, history := range histories {
		all = append(all, sample(filepath.Dir(history)))
	}
	return all
}

func (s sample) path(names ...string) string {
	return filepath.Join(string(s), filepath.Join(names...))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(t *testing.T, dir string, options ...persist.Option) *engine.DB {
	t.Helper()
	defaults := []persist.Option{
		persist.WithLogger(slog.New(slog.DiscardHandler)), persist.WithClock(func() time.Time { return time.Unix(0, 0) }),
	}
	db, err := persist.Open(dir, append(defaults, options...)...)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

// A dumper replaces an argument "dump-of:KEY" with a dump of that board.
type dumper struct{ *casetest.Client }

func (d dumper) Do(command ...string) casetest.Reply {
	for i, argument := range command {
		if key, ok := strings.CutPrefix(argument, "dump-of:"); ok {
			d.Client.Do("LB.DUMP", "START", key)
			command[i] = d.Client.Do("LB.DUMP", "READ").Text
			d.Client.Do("LB.DUMP", "READ") // its end
		}
	}
	return d.Client.Do(command...)
}

func (s sample) replay(t *testing.T, name string, db *engine.DB) {
	t.Helper()
	addr := servertest.Serve(t, db, server.Options{ManualClock: true}).Addr
	connect := func() casetest.Talker { return dumper{casetest.Dial(t, addr)} }
	casetest.Load(t, s.path(name)).ReplayTo(t, connect, func() { t.Fatal("a sample has no @restart") })
}

func (s sample) write(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	s.replay(t, "history.txt", db)
	zone, err := period.LoadZone("Asia/Shanghai")
	must(t, err)
	must(t, (*core.DB)(db).Write(0, &op.LearnZone{Zone: zone})) // which no command logs
	image, err := crashfs.ReadImage(dir)                        // as a kill leaves it, with records after the snapshot
	must(t, err)
	must(t, os.RemoveAll(s.path("data")))
	must(t, image.Place(s.path("data")))
	var file bytes.Buffer
	must(t, backup.Write(&file, (*core.DB)(db).Snapshot().Save))
	must(t, os.WriteFile(s.path("backup"), file.Bytes(), 0o600))
}

func TestStoredFilesOpen(t *testing.T) {
	if *store == "v1" {
		t.Fatal("the files of a released version never change")
	}
	if *store != "" {
		sample(filepath.Join("testdata", *store)).write(t)
	}
	for _, s := range samples(t) {
		for from, prepare := range map[string]func(dir string) error{
			"snapshot and log": func(dir string) error { return os.CopyFS(dir, os.DirFS(s.path("data"))) },
			"log alone": func(dir string) error {
				return errors.Join(os.CopyFS(dir, os.DirFS(s.path("data"))), os.Remove(filepath.Join(dir, snapshotFile)))
			},
			"backup": func(dir string) error {
				return local.Create(vfs.OS{}, dir, func(w io.Writer) error {
					_, err := w.Write(s.finalState(t))
					return err
				})
			},
			"history": nil, // so that expected.txt is known to be what the commands mean
		} {
			t.Run(filepath.Base(string(s))+"/"+from, func(t *testing.T) {
				dir := t.TempDir()
				if prepare != nil {
					must(t, prepare(dir))
				}
				db := open(t, dir)
				if prepare == nil {
					s.replay(t, "history.txt", db)
				}
				s.replay(t, "expected.txt", db)
			})
		}
	}
}

// A follower builds off the lock what the release that wrote the log built in place.
func TestStoredLogsGiveTheSameDataOnAFollower(t *testing.T) {
	for _, s := range samples(t) {
		db := core.New(core.Options{
			Clock:  func() time.Time { return time.Unix(0, 0) },
			Builds: state.BuildPolicy{Rows: 1, Before: func() { time.Sleep(time.Millisecond) }},
		})
		db.Start(nil)
		t.Cleanup(func() { must(t, db.Close()) })
		for _, record := range s.records(t) {
			batch, err := core.DecodeRecord(record)
			must(t, err)
			db.Apply(batch)
		}
		s.replay(t, "expected.txt", (*engine.DB)(db))
	}
}

// finalState returns the saved state in the sample's backup.
func (s sample) finalState(tb testing.TB) []byte {
	file, err := os.ReadFile(s.path("backup"))
	must(tb, err)
	r, err := backup.NewReader(bytes.NewReader(file))
	must(tb, err)
	saved, err := io.ReadAll(r)
	must(tb, err)
	return saved
}

// savedState returns the saved state in the sample's snapshot.
func (s sample) savedState(tb testing.TB) []byte {
	r, err := snapfile.Open(s.path("data", snapshotFile))
	must(tb, err)
	saved, err := io.ReadAll(r)
	must(tb, errors.Join(err, r.Close()))
	return saved
}

func (s sample) records(tb testing.TB) (records [][]byte) {
	for _, name := range []string{earlyLog, lateLog} {
		content, err := os.ReadFile(s.path("data", name))
		must(tb, err)
		id, err := wal.Identify(bytes.NewReader(content))
		must(tb, err)
		_, err = wal.Scan(bytes.NewReader(content), int64(len(content)), id, 0, func(r wal.Record) error {
			records = append(records, bytes.Clone(r.Payload))
			return nil
		})
		must(tb, err)
	}
	return records
}

// A typeSet notes the types of the values in each space that it observes.
type typeSet map[string]bool

func (types typeSet) Observe(_ int, space *state.Space, _ error) {
	space.Scan(0, space.Len(), func(key state.Key) { types[key.Value().Type()] = true })
}

// Every value is made by some operation, so a new type cannot escape this either.
func TestSamplesCoverEveryOperationAndType(t *testing.T) {
	kinds, logged, saved := map[op.Kind]bool{}, typeSet{}, typeSet{}
	for _, s := range samples(t) {
		db := core.New(core.Options{})
		for _, record := range s.records(t) {
			batch, err := core.DecodeRecord(record)
			must(t, err)
			for _, step := range batch.Steps {
				kinds[step.Op.Kind()] = true
			}
			batch.Observer = logged
			db.Apply(batch)
		}
		must(t, db.Restore(bytes.NewReader(s.savedState(t))))
		db.Apply(&core.Batch{Steps: []core.Step{{}}, Observer: saved})
	}
	for kind := range op.Kind(math.MaxUint8) {
		if o := op.New(kind + 1); o != nil && !kinds[o.Kind()] {
			t.Errorf("no sample logs a %T: see testdata/README.md", o)
		}
	}
	if len(logged) == 0 || !maps.Equal(logged, saved) {
		t.Errorf("the logs make the types %v, and the snapshots hold %v", slices.Sorted(maps.Keys(logged)), slices.Sorted(maps.Keys(saved)))
	}
}
