package script

import (
	"errors"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// Clients match these texts, so they are Redis's to the letter.
const (
	errNoArguments = command.Error("ERR Please specify at least one argument for this redis lib call")
	errArgument    = command.Error("ERR Lua redis lib command arguments must be strings or integers")
	errUnknown     = command.Error("ERR Unknown Redis command called from script")
	errArity       = command.Error("ERR Wrong number of args calling Redis command from script")
	errNotAllowed  = command.Error("ERR This Redis command is not allowed from script")
	errReadOnly    = command.Error("ERR Write commands are not allowed from read-only scripts.")
	errFull        = command.Error("OOM command not allowed when used memory > 'maxmemory'.")
)

// What commands cost, in the sandbox's units of work and in bytes.
const (
	commandWork  = 40
	argumentWork = 16
	rowWork      = 12
	// argumentBytes is what a write is taken to add for each argument, beside its length.
	argumentBytes = 32
	// graceBytes is how far past the memory limit ordinary writes may go, once a script has
	// begun to write. A short script is thus refused before its first write, or not at all.
	graceBytes = 1 << 20
)

// forbidden has the commands that define a board, report memory, or concern a
// connection or the server.
var forbidden = strings.Fields(`lb.create lb.alter lb.template lb.restore lb.dump lb.info lb.clock lb.backup lb.cluster memory object
	acl auth bgsave client cluster command config discard eval eval_ro evalsha evalsha_ro exec function hello info lastsave multi
	psubscribe pubsub punsubscribe quit reset role save script sentinel shutdown slowlog subscribe unsubscribe unwatch wait watch`)

// allowedCommands returns, by ID, whether a script may call a command.
func allowedCommands() []bool {
	allowed := make([]bool, len(commands().All()))
	for _, cmd := range commands().All() {
		name, _, _ := strings.Cut(cmd.FullName, "|")
		allowed[cmd.ID] = command.KeywordAmong([]byte(name), forbidden...) == ""
		if cmd.Local != nil { // It may need a server, or the lock.
			allowed[cmd.ID] = command.KeywordAmong([]byte(name), "ping", "echo", "time", "select", "publish") != ""
		}
	}
	return allowed
}

// call runs the command in the arguments of redis.call, and returns its reply.
func (r *runner) call() (lua.LValue, error) {
	args, err := r.commandArgs()
	if err != nil {
		return nil, err
	}
	out := &r.commands.Out
	out.Buffer, out.RESP3, r.commands.Limit = out.Buffer[:0], r.resp3, r.MemoryLeft()
	err = r.dispatch(args)
	if refusal, ok := errors.AsType[command.Refusal](err); ok {
		return nil, command.Error("ERR ACL failure in script: " + string(refusal))
	}
	if errors.Is(err, command.ErrOverLimit) {
		r.Allocate(r.MemoryLeft() + 1)
	}
	if err != nil {
		return nil, err
	}
	r.Handle(len(out.Buffer))
	value, _ := r.parseReply(out.Buffer)
	return value, nil
}

// commandArgs returns the arguments of a Func as those of a command.
func (r *runner) commandArgs() ([][]byte, error) {
	if r.ArgCount() == 0 {
		return nil, errNoArguments
	}
	r.Work(commandWork + r.ArgCount()*argumentWork)
	r.args, r.argBytes = r.args[:0], r.argBytes[:0]
	for n := 1; n <= r.ArgCount(); n++ {
		start := len(r.argBytes)
		switch arg := r.Arg(n).(type) {
		case lua.LString:
			if start+len(arg) > r.MemoryLeft() {
				r.Allocate(start + len(arg))
			}
			r.Handle(len(arg))
			r.argBytes = append(r.argBytes, arg...)
		case lua.LNumber:
			r.argBytes = appendNumber(r.argBytes, float64(arg))
		default:
			return nil, errArgument
		}
		r.args = append(r.args, r.argBytes[start:len(r.argBytes):len(r.argBytes)])
	}
	return r.args, nil
}

// appendNumber appends all the digits that a number needs, as Redis does for an argument.
func appendNumber(dst []byte, x float64) []byte {
	switch {
	case math.IsNaN(x):
		return append(dst, "nan"...)
	case x == math.Trunc(x) && math.Abs(x) <= math.MaxInt64/2:
		return strconv.AppendInt(dst, int64(x), 10)
	}
	return number.AppendFloat(dst, x)
}

// find returns the command that args call for, if scripts may call it so.
func (r *runner) find(args [][]byte) (*command.Command, error) {
	cmd, err := commands().Find(args)
	switch {
	case err != nil && command.KeywordAmong(args[0], forbidden...) != "", err == nil && !r.allowed[cmd.ID]:
		return nil, errNotAllowed
	case err != nil:
		return nil, errUnknown
	case !cmd.Accepts(len(args)):
		return nil, errArity
	}
	return cmd, nil
}

func (r *runner) dispatch(args [][]byte) error {
	cmd, err := r.find(args)
	if err != nil {
		return err
	}
	if cmd.MayWrite() && (!r.logged || r.script.noWrites) {
		return errReadOnly
	}
	if r.logged && len(cmd.Keys) == 0 {
		// Nodes differ in how many expired keys they still hold, and this command would count them.
		r.space.FreeAllExpired()
	}
	return r.commands.Apply(r.space, cmd, args)
}

// ownCommands are those that a script answers itself.
var ownCommands = []command.Command{{
	Name: "select", Arity: 2, Flags: command.Fast,
	Local: func(c *command.Context, args [][]byte) error {
		index, err := command.ParseSpace(args[1])
		if err == nil {
			r := c.Script.(*runner)
			r.space = r.space.State().Space(index)
			c.Out.OK()
		}
		return err
	},
}}

// Now implements command.Script.
func (r *runner) Now() int64 { return r.now }

// Uint64 implements command.Script.
func (r *runner) Uint64() uint64 { return r.Random.Uint64() }

// Charge implements command.Script.
func (r *runner) Charge(cost op.Cost) {
	r.Work(int(min(cost.Rows, math.MaxInt32/rowWork)) * rowWork)
	r.Handle(int(min(cost.Bytes, math.MaxInt32)))
}

// Admit implements command.Script.
func (r *runner) Admit(cmd *command.Command, o op.Op, space *state.Space) error {
	cost := op.CostOf(o, space)
	r.Charge(cost)
	added := int(cost.Bytes)
	if cmd.Is(command.Grows) || added > 0 {
		stored := len(r.argBytes) + len(r.args)*argumentBytes
		grace := 0
		if r.hasWrite && added == 0 {
			grace = graceBytes
		}
		added += stored
		if r.Limited && space.State().ScriptBytes()+int64(added-grace) > r.Ceiling {
			return errFull
		}
		r.Allocate(stored)
		space.State().AddScriptBytes(int64(added))
	}
	r.hasWrite = true
	return nil
}

// Publish implements command.Publisher. A logged script is told of no subscribers,
// since the other nodes do not know how many there are.
func (r *runner) Publish(channel, message []byte) (receivers int) {
	r.Allocate(len(message) + argumentBytes)
	if r.caller != nil {
		receivers = r.caller.Publisher.Publish(channel, message)
	}
	if r.logged {
		return 0
	}
	return receivers
}
