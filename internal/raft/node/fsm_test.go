package node

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"weak"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A watchedReader calls check before its first read.
type watchedReader struct {
	io.Reader
	check func()
}

func (r *watchedReader) Read(p []byte) (int, error) {
	if r.check != nil {
		r.check()
		r.check = nil
	}
	return r.Reader.Read(p)
}

func TestFollowerFreesItsDataBeforeItLoadsTheLeaders(t *testing.T) {
	for name, saving := range map[string]bool{"idle": false, "while it takes a snapshot of its own": true} {
		t.Run(name, func(t *testing.T) {
			cl, a, b, _ := formed(t)
			a.dial().do("ZADD scores 1 old")
			cl.awaitCaughtUp()
			client := b.dial()
			client.do("ZSCORE scores old", "SAVE")
			cl.isolate(b)
			a.dial().do("ZADD scores 2 new")

			var old weak.Pointer[zset.Set]
			must(t, b.db.Read(0, func(space *state.Space) error {
				key := space.Find([]byte("scores"))
				old = weak.Make(key.Value().(*zset.Set))
				return nil
			}))
			machine := &fsm{Node: b.Node}
			if saving {
				own, err := machine.Snapshot()
				must(t, err)
				defer func() {
					if err := own.Persist(nil); !errors.Is(err, errAbandoned) {
						t.Errorf("the node's own snapshot ends with %v", err)
					}
					own.Release()
				}()
			}
			must(t, machine.Restore(io.NopCloser(&watchedReader{bytes.NewReader(saved(t, a.db)), func() {
				if old.Value() != nil {
					t.Error("the old data is still in memory")
				}
				client.expect("ZSCORE scores old", "error: LOADING")
				client.expect("INFO persistence", "loading:1")
			}})))
			client.expect("ZRANGE scores 0 -1", `=["old","new"]`)
		})
	}
}

func TestDamageInAnEntryThatIsNotYetAppliedHaltsTheNode(t *testing.T) {
	const marker = "a-value-to-find"
	flip := func(segment *os.File, at int64) error {
		_, err := segment.WriteAt([]byte("A"), at)
		return err
	}
	for name, test := range map[string]struct {
		damage func(segment *os.File, at int64) error
		leads  bool
	}{
		"a changed byte":             {damage: flip},
		"a file cut short":           {damage: (*os.File).Truncate},
		"on the node that will lead": {damage: flip, leads: true},
	} {
		t.Run(name, func(t *testing.T) {
			cl, a, b, c := formed(t)
			a.dial().do("SET k "+marker, "SET later 1")
			cl.awaitCaughtUp()
			b.crash()
			cl.isolate(b)
			b.start() // It has verified its log, and waits to hear how much of it is committed.

			paths, err := filepath.Glob(filepath.Join(b.path, "*.wal"))
			must(t, err)
			content, err := os.ReadFile(paths[0])
			must(t, err)
			segment, err := os.OpenFile(paths[0], os.O_WRONLY, 0)
			must(t, err)
			must(t, errors.Join(test.damage(segment, int64(bytes.Index(content, []byte(marker)))), segment.Close()))
			if test.leads {
				a.crash()
			}
			cl.heal()
			if test.leads {
				b.campaign()
			}
			b.awaitHalt()
			wantError(t, b.db.Close(), paths[0])

			b.wipe()
			if test.leads {
				a.start()
				c.elect()
			}
			b.start()
			cl.awaitSameData()
			b.dial().expect("MGET k later", `=["`+marker+`","1"]`)
		})
	}
}
