// Package script runs Lua scripts for EVAL and its relatives.
//
// A script that may write is logged as one [op.Script], and runs in Apply: on the
// node that received it, on every other, and in each replay. So nothing may reach it
// that differs between those. It gets its time, its seed, its caller's rules and its
// limit on memory from the record, and counts work instead of measuring it.
//
// Importing this package lets a program apply such records.
package script

import (
	"fmt"
	"log/slog"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/command/script/sandbox"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

func init() { op.RunScript = replay }

// replayed keeps the compiled scripts of records.
var replayed Cache

// replay runs a script that has no caller on this node.
func replay(o *op.Script, space *state.Space) error {
	script, err := replayed.compile(o.Source, false)
	if err != nil {
		return err
	}
	rules, err := acl.DecodeRules(o.Rules)
	if err != nil {
		return err
	}
	_ = run(&job{Script: o, script: script, rules: rules, logged: true}, space, space.Now()) // o.Failed has the outcome.
	return nil
}

// A job is one run of a script.
type job struct {
	*op.Script
	script *compiled
	rules  *acl.Rules
	logged bool // it may write, since it is a record of the log

	// Only the node that received the script has these.
	caller *command.Context
	logger *slog.Logger
}

// A runner is a sandbox with the library redis.
type runner struct {
	*sandbox.Sandbox
	main     *lua.LFunction
	commands *command.Context
	allowed  []bool
	args     [][]byte // of a command
	argBytes []byte

	// Of the running job.
	job
	space    *state.Space
	now      int64
	hasWrite bool
	resp3    bool // for the replies of commands
}

// commands has none of a server's own commands, since a replay has no server.
var commands = sync.OnceValue(func() *command.Table {
	return command.NewTable(command.Group{Name: "connection", ACL: acl.Connection, Commands: ownCommands})
})

var runners = sync.Pool{New: func() any {
	r := &runner{Sandbox: sandbox.New(), commands: command.NewContext(commands()), allowed: allowedCommands()}
	r.commands.Script, r.commands.Publisher = r, r
	r.main = r.Function(r.execute)
	r.openRedis()
	return r
}}

// run runs a job at the time now. It writes the caller's reply, or returns an error to reply with.
func run(j *job, space *state.Space, now int64) error {
	const mostKeptBytes = 64 << 10
	r := runners.Get().(*runner)
	r.job, r.space, r.now, r.hasWrite, r.resp3 = *j, space, now, false, false
	r.commands.Rules = j.rules
	r.Failed = true
	r.Start(j.Seed)
	mark := 0
	if j.caller != nil {
		mark = j.caller.Out.Mark()
	}
	var err error
	if failure := r.Run(r.main); failure != nil {
		err = r.describe(failure)
		if j.caller != nil {
			j.caller.Out.Rewind(mark)
		}
	}
	if r.Reusable() && cap(r.argBytes)+cap(r.commands.Out.Buffer) <= mostKeptBytes {
		r.job, r.space = job{}, nil
		runners.Put(r)
	}
	return err
}

func (r *runner) execute(*sandbox.Sandbox) int {
	r.SetGlobal("KEYS", r.stringList(r.Keys))
	r.SetGlobal("ARGV", r.stringList(r.Args))
	result := r.Execute(r.script.program)
	r.Failed = false // What follows happens on one node only.
	// A caller whose replies are over its limit is about to be disconnected.
	if r.caller != nil && r.caller.Out.Mark() <= r.caller.Limit {
		r.reply(&r.caller.Out, result, 0)
	}
	return 0
}

func (r *runner) stringList(texts [][]byte) *sandbox.Table {
	t := r.NewTable(len(texts))
	for _, text := range texts {
		r.Append(t, r.NewString(text))
	}
	return t
}

// describe returns the reply to a script that has failed, in Redis's form.
func (r *runner) describe(failure *sandbox.Failure) error {
	message := "ERR unknown error"
	if t, ok := failure.Value.(*sandbox.Table); !ok {
		message = "ERR " + failure.Value.Type().String()
		if lua.LVCanConvToString(failure.Value) || failure.Value.Type() == lua.LTBool {
			message = "ERR " + failure.Value.String()
		}
	} else if text, ok := t.Get(errField).(lua.LString); ok {
		message = string(text)
	}
	message += " script: " + r.script.digest
	if failure.Place != "" {
		message += fmt.Sprintf(", on @%s.", failure.Place)
	}
	return command.Error(message)
}
