package core_test

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

const heavy = 100 // rows

// A site is a DB with a heavy sorted set under "big", whose builds wait until
// they are let go. It needs a synctest bubble.
type site struct {
	*tape
	t     *testing.T
	letGo chan struct{}
}

func newSite(t *testing.T) *site {
	s := &site{t: t, letGo: make(chan struct{})}
	s.tape = newTapeWith(t, state.BuildPolicy{Rows: heavy, Before: func() { <-s.letGo }})
	s.now.Store(1)
	fill := &op.ZAdd{Key: []byte("big")}
	for i := range 4 * heavy {
		score := strconv.Itoa(i)
		fill.Pairs = append(fill.Pairs, zset.Pair{Member: []byte("m" + score), Score: float64(i), Text: []byte(score)})
	}
	must(t, s.db.Write(0, fill))
	return s
}

// start makes a call in the background, and lets it get as far as it can.
func start(call func() error) chan error {
	result := make(chan error, 1)
	go func() { result <- call() }()
	synctest.Wait()
	return result
}

func (s *site) write(o op.Op) chan error { return start(func() error { return s.db.Write(0, o) }) }

func (s *site) read(key string) chan error {
	return start(func() error { return s.db.ReadKeys(0, func(*state.Space) error { return nil }, []byte(key)) })
}

func (s *site) logged() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.records)
}

// expectOnlyWaits checks that a write and a read of the key wait, unlogged, for
// the build that is under way, and that those of another key do not. It ends the build.
func (s *site) expectOnlyWaits(key string) {
	s.t.Helper()
	must(s.t, <-s.write(increment("other")))
	must(s.t, <-s.read("other"))
	logged := s.logged()
	write, read := s.write(&op.Expire{Key: []byte(key)}), s.read(key)
	if len(write) > 0 || len(read) > 0 || s.logged() != logged {
		s.t.Errorf("%d writes and %d reads have met the build, and %d records were logged", len(write), len(read), s.logged()-logged)
	}
	close(s.letGo)
	must(s.t, errors.Join(<-write, <-read))
}

func adopt(t *testing.T, clauses string) *op.CreateBoard {
	o := new(op.CreateBoard)
	must(t, o.Parse([]byte("big"), bytes.Fields([]byte(clauses+" ADOPT"))))
	return o
}

func TestOnlyTheKeyThatIsBuiltWaits(t *testing.T) {
	big, to, half := []byte("big"), []byte("to"), zset.Query{Stop: 2*heavy - 1}
	for name, c := range map[string]struct {
		op   op.Op
		rows int
	}{
		"to COPY":             {&op.Copy{From: big, To: to}, 4 * heavy},
		"to ZUNIONSTORE":      {&op.ZCombine{To: to, Formula: zset.Formula{Keys: [][]byte{big, big}}}, 4 * heavy},
		"to ZRANGESTORE":      {&op.ZRangeStore{To: to, From: big, Query: half}, 2 * heavy},
		"big ZREMRANGEBYRANK": {&op.ZRemRange{Key: big, Query: half}, 2 * heavy},
		"big ZPOPMIN":         {&op.ZPop{Keys: [][]byte{big}, Count: heavy}, 3 * heavy},
		"big ADOPT":           {adopt(t, "BY score DESC"), 4 * heavy},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newSite(t)
				key, _, _ := strings.Cut(name, " ")
				var building atomic.Bool
				s.db.WhileBuilding(func() func() {
					building.Store(true)
					return func() { building.Store(false) }
				})
				result := s.write(c.op)
				if key == "to" {
					must(t, <-s.write(increment("big"))) // an input takes writes, which the result does not show
				}
				if len(result) > 0 || !building.Load() {
					t.Error("the command has replied before its build has ended, or the build was not announced")
				}
				s.expectOnlyWaits(key)
				must(t, <-result)
				s.expectRows(key, c.rows)
				synctest.Wait()
				if building.Load() {
					t.Error("the end of the build was not announced")
				}
			})
		})
	}
}

func (s *site) expectRows(key string, want int) {
	s.t.Helper()
	must(s.t, s.db.Read(0, func(space *state.Space) error {
		set, err := space.Sorted([]byte(key))
		if err == nil && set.Len() != want {
			s.t.Errorf("%s has %d rows, want %d", key, set.Len(), want)
		}
		return err
	}))
}

func TestOverlappingBuildsStarveNobody(t *testing.T) {
	for name, keyless := range map[string]func(*core.DB) error{
		"read":  func(db *core.DB) error { return db.Read(0, func(*state.Space) error { return nil }) },
		"write": func(db *core.DB) error { return db.Write(0, &op.Erase{Member: []byte("m")}) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newSite(t)
				var results []chan error
				startCopy := func() {
					results = append(results, s.write(&op.Copy{From: []byte("big"), To: []byte(strconv.Itoa(len(results)))}))
				}
				startCopy()
				waiting := start(func() error { return keyless(s.db) })
				for range 5 { // Each copy is sent before the one before it has ended.
					if len(waiting) == 0 {
						startCopy()
						s.letGo <- struct{}{}
						synctest.Wait()
					}
				}
				if len(waiting) == 0 {
					t.Error("it still waits after five builds")
				}
				close(s.letGo)
				for _, result := range append(results, waiting) {
					must(t, <-result)
				}
			})
		})
	}
}

func TestWriteAfterMidnightWaitsForTheCarryUnlogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		create := adopt(t, "BY score DESC CARRY PERIOD day")
		must(t, s.db.Do(&core.Batch{Steps: []core.Step{{Op: create}, {}}})) // in place, as in a transaction
		s.now.Store((24 * time.Hour).Milliseconds())
		first := s.write(&op.Expire{Key: create.Key})
		if len(first) > 0 {
			t.Error("a write has met the build")
		}
		s.expectOnlyWaits("big")
		must(t, <-first)
		s.expectRows("big", 4*heavy)
	})
}

func TestFailedBuildLeavesTheKeyAsItWas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		must(t, s.db.Write(0, &op.ZAdd{Key: []byte("big"), Pairs: []zset.Pair{{Member: []byte("unfit"), Score: 0.5}}}))
		must(t, s.db.Write(0, &op.Expire{Key: []byte("big"), Expiry: op.Expiry{Base: op.FromNow, Millis: 1000}}))
		result, during := s.write(adopt(t, "BY score DESC")), s.db.Snapshot()
		close(s.letGo)
		if err := <-result; err == nil || !strings.Contains(err.Error(), "unfit") {
			t.Errorf("got %v", err)
		}
		want := saved(t, s.replay(t).Snapshot())
		if !bytes.Equal(saved(t, during), want) || !bytes.Equal(saved(t, s.db.Snapshot()), want) {
			t.Error("the data differs from that of a replay")
		}
		s.expectRows("big", 4*heavy+1)
	})
}

// failing makes the log fail once a given step has been observed.
type failing struct {
	outcomes
	log   *tape
	after int
}

func (f *failing) Observe(step int, space *state.Space, err error) {
	f.outcomes.Observe(step, space, err)
	if step == f.after {
		f.log.failed.Store(true)
	}
}

func TestPipelineRunsInPartsAroundHeavySteps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		close(s.letGo)
		for i := range heavy {
			create := adopt(t, "BY score DESC")
			create.Key = []byte(strconv.Itoa(i))
			must(t, s.db.Write(0, create))
		}
		erase := core.Step{Op: &op.Erase{Member: []byte("m")}}
		light, before := core.Step{Op: increment("a")}, s.logged()
		observer := &failing{log: s.tape, after: 3}
		b := &core.Batch{Steps: []core.Step{light, light, erase, erase, light, light}, Pipeline: true, Observer: observer}
		if err := s.db.Do(b); !errors.Is(err, fault.ErrReadOnly) || b.Ran != 4 || s.logged() != before+3 {
			t.Errorf("got %v after %d steps and %d records", err, b.Ran, s.logged()-before)
		}
		s.failed.Store(false)
		must(t, s.db.Do(b))
		if len(observer.outcomes) != 6 || s.logged() != before+4 {
			t.Errorf("%d steps were observed, in %d records", len(observer.outcomes), s.logged()-before)
		}
	})
}
