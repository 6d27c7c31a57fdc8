package local

import (
	"bytes"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A node is a DB on a file system that the test controls. Nothing happens on it
// by itself, unless the test changes the options.
type node struct {
	*Log
	fs       *crashfs.FS
	messages *messages
}

type messages struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (m *messages) Write(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.buf.Write(p)
}

func (m *messages) String() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.buf.String()
}

var quiet = slog.New(slog.DiscardHandler)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFS(t testing.TB, dir string) *crashfs.FS {
	t.Helper()
	fs, err := crashfs.New(dir)
	must(t, err)
	return fs
}

func everySecond(o *Options) { o.SyncAlways = false }

func tryOpen(dir string, fs *crashfs.FS, changes ...func(*Options)) (*node, error) {
	n := &node{fs: fs, messages: new(messages)}
	options := Defaults()
	options.FS, options.Tick, options.Logger = fs, time.Hour, slog.New(slog.NewTextHandler(n.messages, nil))
	for _, change := range changes {
		change(&options)
	}
	var err error
	n.Log, err = Open(dir, core.New(core.Options{}), options)
	return n, err
}

// start opens a new directory, and closes it when the test ends.
func start(t *testing.T, changes ...func(*Options)) *node {
	t.Helper()
	return startFrom(t, crashfs.Image{}, changes...)
}

func startFrom(t *testing.T, image crashfs.Image, changes ...func(*Options)) *node {
	t.Helper()
	dir := place(t, image)
	n, err := tryOpen(dir, newFS(t, dir), changes...)
	must(t, err)
	t.Cleanup(n.kill)
	return n
}

func place(t *testing.T, image crashfs.Image) (dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "data")
	must(t, image.Place(dir))
	return dir
}

// kill releases the node without a last snapshot or sync.
func (n *node) kill() {
	_ = n.fail(fmt.Errorf("killed"))
	_ = n.db.Close()
}

func (n *node) image(t *testing.T) crashfs.Image {
	t.Helper()
	image, err := crashfs.ReadImage(n.path)
	must(t, err)
	return image
}

// powerCut returns the directory without anything that was not synced.
func (n *node) powerCut(t *testing.T) crashfs.Image {
	t.Helper()
	image, err := n.fs.PowerCut(rand.New(rand.NewPCG(0, 0)), 0)
	must(t, err)
	return image
}

// A sequence is a writer's transactions, numbered from 0. Each adds its number to
// one sorted set and counts itself in another, so that the state shows a
// transaction that is lost, repeated or half there.
type sequence string

// member makes records of many lengths, most of which straddle a sector.
func (sequence) member(i int) []byte {
	return fmt.Appendf(nil, "%d:%s", i, strings.Repeat("x", i*389%900))
}

func (h sequence) write(db *core.DB, i int) error {
	return db.Do(&core.Batch{Steps: []core.Step{
		{Op: &op.ZAdd{Key: []byte(h), Pairs: []zset.Pair{{Member: h.member(i), Score: float64(i)}}}},
		{Op: &op.ZAdd{Key: []byte("counts"), Pairs: []zset.Pair{{Member: []byte(h), Score: 1}}, Flags: zset.Increment}},
	}})
}

// length returns how many transactions db holds, if they are a prefix.
func (h sequence) length(db *core.DB) (n int, err error) {
	err = db.Read(0, func(space *state.Space) error {
		set, _ := state.Read[*zset.Set](space, []byte(h))
		counts, _ := state.Read[*zset.Set](space, []byte("counts"))
		n = set.Len()
		for i, entry := range set.Range(nil, 0, n) {
			if !bytes.Equal(entry.Member, h.member(i)) {
				return fmt.Errorf("%s: transaction %d is missing, though later ones are there", h, i)
			}
		}
		if count, ok := counts.Score([]byte(h)); ok != (n > 0) || ok && count.Float() != float64(n) {
			return fmt.Errorf("%s: %d transactions, but a count of %v", h, n, count.Float())
		}
		return nil
	})
	return n, err
}

// solo is the sequence of tests that have one writer.
const solo sequence = "solo"

// extend writes count more transactions of solo.
func (n *node) extend(t *testing.T, count int) {
	t.Helper()
	from, err := solo.length(n.db)
	must(t, err)
	for i := range count {
		must(t, solo.write(n.db, from+i))
	}
}

func (n *node) expect(t *testing.T, want int) {
	t.Helper()
	if got, err := solo.length(n.db); err != nil || got != want {
		t.Fatalf("got %d transactions (%v), want %d", got, err, want)
	}
}

func isSegment(name string) bool  { return strings.HasPrefix(name, "log-") }
func isSnapshot(name string) bool { return strings.HasPrefix(name, "snapshot-") }

// eventually waits for something that happens in the background.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting until", what)
		}
	}
}

// A gate holds up the first call that matches, until it is opened.
type gate struct {
	reached chan struct{}
	open    func()
}

func (n *node) gate(t *testing.T, match func(crashfs.Call) bool) gate {
	opened := make(chan struct{})
	g := gate{make(chan struct{}), sync.OnceFunc(func() { close(opened) })}
	reach := sync.OnceFunc(func() { close(g.reached) })
	n.fs.Before(func(call crashfs.Call) error {
		if match(call) {
			reach()
			<-opened
		}
		return nil
	})
	t.Cleanup(g.open)
	return g
}

func logSync(call crashfs.Call) bool      { return call.Kind == crashfs.Sync && isSegment(call.Name) }
func snapshotSync(call crashfs.Call) bool { return call.Kind == crashfs.Sync && isSnapshot(call.Name) }
