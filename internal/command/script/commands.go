package script

import (
	"log/slog"
	"math/rand/v2"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

const errNoScript = command.Error("NOSCRIPT No matching script. Please use EVAL.")

// Commands returns the entries of EVAL, its relatives and SCRIPT for a server's table.
// redis.log writes to logger.
func Commands(cache *Cache, logger *slog.Logger) []command.Command {
	const arguments = " numkeys [key...] [arg...]"
	bySource := evaluator{logger, func(source []byte) (*compiled, error) { return cache.compile(source, false) }}
	byDigest := evaluator{logger, func(name []byte) (*compiled, error) {
		if script := cache.named(name); script != nil {
			return script, nil
		}
		return nil, errNoScript
	}}
	return []command.Command{
		command.LoggedScript(command.Command{
			Name: "eval", Syntax: "script" + arguments, Summary: "Runs a Lua script as one write.",
		}, bySource.prepare, replyLogged),
		command.LoggedScript(command.Command{
			Name: "evalsha", Syntax: "sha1" + arguments, Summary: "Runs a script that the server has been given before.",
		}, byDigest.prepare, replyLogged),
		command.ReadOnlyScript(command.Command{
			Name: "eval_ro", Syntax: "script" + arguments, Summary: "Runs a Lua script that only reads.",
		}, bySource.read),
		command.ReadOnlyScript(command.Command{
			Name: "evalsha_ro", Syntax: "sha1" + arguments, Summary: "Runs a script that only reads, and that the server has been given before.",
		}, byDigest.read),
		{Name: "script", Arity: -2, Summary: "Manages the scripts that this node knows.", Subcommands: []command.Command{
			{Name: "load", Arity: 3, Flags: command.Grows, Syntax: "script", Summary: "Compiles and keeps a script, and returns its SHA-1.", Local: cache.scriptLoad},
			{Name: "exists", Arity: -3, Syntax: "sha1...", Summary: "Tells for each SHA-1 whether its script is known.", Local: cache.scriptExists},
			{Name: "flush", Arity: -2, Syntax: "[ASYNC|SYNC]", Summary: "Forgets all scripts.", Local: cache.scriptFlush},
			{Name: "kill", Arity: 2, Summary: "Does nothing: a script ends by its budget.", Local: scriptKill},
		}},
	}
}

// An evaluator handles the commands that give their script in one way.
type evaluator struct {
	logger *slog.Logger
	find   func(arg []byte) (*compiled, error)
}

// An evaluation is an op.Script on the node that received it.
type evaluation struct {
	op.Script
	job job
	err error // the reply, unless Apply has written one
}

func (ev evaluator) prepare(c *command.Context, e *evaluation, args [][]byte) error {
	keyCount, err := command.ParseInt(args[2])
	rest := args[3:]
	switch {
	case err != nil:
		return err
	case keyCount > int64(len(rest)):
		return command.Error("ERR Number of keys can't be greater than number of args")
	case keyCount < 0:
		return command.Error("ERR Number of keys can't be negative")
	}
	script, err := ev.find(args[1])
	if err != nil {
		return err
	}
	e.Script = op.Script{Source: script.source, Keys: rest[:keyCount], Args: rest[keyCount:], Rules: c.Rules.Encode(), Seed: rand.Uint64()}
	e.job = job{Script: &e.Script, script: script, rules: c.Rules, caller: c, logger: ev.logger}
	return nil
}

// Apply writes the reply too, so that a batch does not hold the result of each script.
func (e *evaluation) Apply(space *state.Space) error {
	e.job.logged = true
	e.err = run(&e.job, space, space.Now())
	return nil
}

func replyLogged(_ *command.Context, e *evaluation) error { return e.err }

func (ev evaluator) read(c *command.Context, space *state.Space, args [][]byte) error {
	var e evaluation
	if err := ev.prepare(c, &e, args); err != nil {
		return err
	}
	return run(&e.job, space, c.Now())
}

func (c *Cache) scriptLoad(context *command.Context, args [][]byte) error {
	script, err := c.compile(args[2], true)
	if err == nil {
		context.Out.BulkString(script.digest)
	}
	return err
}

func (c *Cache) scriptExists(context *command.Context, args [][]byte) error {
	context.Out.Array(len(args) - 2)
	for _, name := range args[2:] {
		context.Out.Bool(c.named(name) != nil)
	}
	return nil
}

func (c *Cache) scriptFlush(context *command.Context, args [][]byte) error {
	if len(args) > 3 || len(args) == 3 && command.KeywordAmong(args[2], "sync", "async") == "" {
		return command.Error("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
	}
	c.flush()
	context.Out.OK()
	return nil
}

func scriptKill(*command.Context, [][]byte) error {
	return command.Error("NOTBUSY No scripts in execution right now.")
}
