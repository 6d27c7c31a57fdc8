package command_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A caller runs commands with no connection and no server.
type caller struct {
	t       testing.TB
	db      *core.DB
	table   *command.Table
	context *command.Context
	// inWrite has each command run as part of an operation, under the lock.
	inWrite bool
	charged op.Cost // for those commands
}

func newCaller(t testing.TB, manualClock bool) *caller {
	var options core.Options
	if manualClock {
		options.Clock = func() time.Time { return time.Unix(0, 0) }
	}
	c := &caller{t: t, db: core.NewInMemory(options), table: command.NewTable()}
	t.Cleanup(func() { _ = c.db.Close() }) // It has no files.
	c.context = command.NewContext(c.table)
	c.context.Caller, c.context.ManualClock = c, manualClock
	return c
}

func (*caller) Space() int { return 0 }

// Do implements casetest.Talker.
func (c *caller) Do(words ...string) casetest.Reply {
	out := &c.context.Out
	out.Rewind(0)
	if err := c.run(words); err != nil {
		out.Error(command.ErrorText(err))
	}
	return casetest.ParseRESP(c.t, out.Buffer)
}

func (c *caller) run(words []string) error {
	args := toArgs(words)
	cmd, err := c.table.Find(args)
	switch {
	case err != nil:
		return err
	case !cmd.Accepts(len(args)):
		return command.ArityError(cmd.FullName)
	case c.inWrite && cmd.Local == nil:
		return c.db.Write(0, enclosing{apply: func(space *state.Space) error {
			c.context.Script = unlimited{rand.NewPCG(1, 2), space, &c.charged}
			defer func() { c.context.Script = nil }()
			return c.context.Apply(space, cmd, args)
		}})
	}
	return c.context.Do(c.db, nil, cmd, args)
}

func toArgs(words []string) [][]byte {
	args := make([][]byte, len(words))
	for i, word := range words {
		args[i] = []byte(word)
	}
	return args
}

// enclosing is an operation that runs a command. A DB in memory only applies it.
type enclosing struct {
	op.Op
	apply func(*state.Space) error
}

func (o enclosing) Apply(space *state.Space) error { return o.apply(space) }

// unlimited is a script that adds up its charges, and has no budget.
type unlimited struct {
	rand.Source
	space   *state.Space
	charged *op.Cost
}

func (u unlimited) Now() int64 { return u.space.Now() }

func (u unlimited) Charge(cost op.Cost) {
	u.charged.Rows += cost.Rows
	u.charged.Bytes += cost.Bytes
}

func (u unlimited) Admit(_ *command.Command, o op.Op, space *state.Space) error {
	u.Charge(op.CostOf(o, space))
	return nil
}

// TestCasesWithNoConnection replays the cases that need no command of a server.
func TestCasesWithNoConnection(t *testing.T) {
	paths, err := filepath.Glob("../../test/testdata/*/*.txt")
	if err != nil {
		t.Fatal(err)
	}
	table, replayed := command.NewTable(), 0
	needsServer := func(words []string) bool {
		_, err := table.Find(toArgs(words))
		return err != nil
	}
	for _, path := range paths {
		c := casetest.Load(t, path)
		if slices.ContainsFunc(c.Commands(), needsServer) {
			continue
		}
		replayed++
		for _, inWrite := range []bool{false, true} {
			caller := newCaller(t, c.SetsClock())
			caller.inWrite = inWrite
			c.ReplayTo(t, func() casetest.Talker { return caller }, func() {})
		}
	}
	if replayed <= len(paths)/2 {
		t.Errorf("only %d of %d cases run with no server", replayed, len(paths))
	}
}

func TestBlockingCommandDoesNotWait(t *testing.T) {
	c := newCaller(t, false)
	for _, c.inWrite = range []bool{false, true} {
		if got := c.Do("BZPOPMIN", "k", "0"); !got.Matches(casetest.Nil) {
			t.Errorf("got %v, want nil", got)
		}
	}
}

func TestReplyPastTheLimitIsDropped(t *testing.T) {
	c := newCaller(t, false)
	c.Do("SET", "k", strings.Repeat("v", 60))
	c.context.Limit = 100
	for _, words := range [][]string{{"MGET", "k", "k", "k"}, {"COMMAND"}} {
		if got := c.Do(words...); !got.Matches(casetest.Error("too long")) {
			t.Errorf("%s: got %v", words, got)
		}
	}
}
