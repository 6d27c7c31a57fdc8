package script

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/script/sandbox"
)

// openRedis adds the library redis, which Valkey also calls server.
func (r *runner) openRedis() {
	fields := sandbox.Fields{
		"LOG_DEBUG": lua.LNumber(0), "LOG_VERBOSE": lua.LNumber(1), "LOG_NOTICE": lua.LNumber(2), "LOG_WARNING": lua.LNumber(3),
		"REDIS_VERSION": lua.LString("8.0.0"), "REDIS_VERSION_NUM": lua.LNumber(0x080000),
	}
	for name, f := range map[string]func() lua.LValue{
		"call":               r.redisCall,
		"pcall":              r.redisPcall,
		"error_reply":        r.errorReply,
		"status_reply":       r.statusReply,
		"sha1hex":            r.sha1hex,
		"log":                r.log,
		"setresp":            r.setRESP,
		"acl_check_cmd":      r.checkCommand,
		"replicate_commands": func() lua.LValue { return lua.LTrue },
	} {
		fields[name] = r.Function(func(s *sandbox.Sandbox) int { return s.Return(f()) })
	}
	r.SetGlobal("server", r.AddLibrary("redis", fields))
	r.SetGlobal("KEYS", lua.LNil)
	r.SetGlobal("ARGV", lua.LNil)
}

func (r *runner) errorTable(err error) *sandbox.Table {
	return r.tagged(errField, r.NewString([]byte(command.ErrorText(err))))
}

func (r *runner) raise(message string) { r.Raise(r.errorTable(command.Error("ERR " + message))) }

func (r *runner) redisCall() lua.LValue {
	value, err := r.call()
	if err != nil {
		r.Raise(r.errorTable(err))
	}
	return value
}

func (r *runner) redisPcall() lua.LValue {
	value, err := r.call()
	if err != nil {
		return r.errorTable(err)
	}
	return value
}

const errReplyArgument = command.Error("ERR wrong number or type of arguments")

func (r *runner) errorReply() lua.LValue {
	text, ok := r.Arg(1).(lua.LString)
	if !ok || r.ArgCount() != 1 {
		return r.errorTable(errReplyArgument)
	}
	message := strings.TrimPrefix(string(text), "-")
	r.Handle(len(message))
	if !strings.Contains(message, " ") {
		message = "ERR " + message // It has no code.
	}
	return r.errorTable(command.Error(strings.TrimRight(message, "\r\n")))
}

func (r *runner) statusReply() lua.LValue {
	if r.Arg(1).Type() != lua.LTString || r.ArgCount() != 1 {
		return r.errorTable(errReplyArgument)
	}
	return r.tagged(okField, r.Arg(1))
}

func (r *runner) sha1hex() lua.LValue {
	if r.ArgCount() != 1 {
		r.raise("wrong number of arguments")
	}
	text, _ := r.ToString(r.Arg(1))
	r.Work(argumentWork)
	r.Handle(len(text))
	return r.NewString([]byte(digestOf([]byte(text)).String()))
}

var logLevels = [...]slog.Level{slog.LevelDebug, slog.LevelDebug, slog.LevelInfo, slog.LevelWarn}

func (r *runner) log() lua.LValue {
	const lineWork, mostBytes = 4000, 1024
	if r.ArgCount() < 2 {
		r.raise("redis.log() requires two arguments or more.")
	}
	level := sandbox.Truncate(r.NumberArg(1))
	if level < 0 || level >= int64(len(logLevels)) {
		r.raise("Invalid log level.")
	}
	r.Work(lineWork)
	var line []byte
	for n := 2; n <= r.ArgCount() && len(line) < mostBytes; n++ {
		text, _ := r.ToString(r.Arg(n))
		line = append(append(line, ' '), text[:min(len(text), mostBytes)]...)
	}
	if r.logger != nil {
		r.logger.Log(context.Background(), logLevels[level], "a script logs", "script", r.script.digest, "text", string(line[1:]))
	}
	return lua.LNil
}

func (r *runner) setRESP() lua.LValue {
	if r.ArgCount() != 1 {
		r.raise("redis.setresp() requires one argument.")
	}
	version := r.NumberArg(1)
	if version != 2 && version != 3 {
		r.raise("RESP version must be 2 or 3.")
	}
	r.resp3 = version == 3
	return lua.LNil
}

func (r *runner) checkCommand() lua.LValue {
	args, err := r.commandArgs()
	var cmd *command.Command
	if err == nil {
		cmd, err = r.find(args)
	}
	switch {
	case errors.Is(err, errNotAllowed):
		return lua.LFalse
	case errors.Is(err, errUnknown):
		r.raise("Invalid command passed to redis.acl_check_cmd()")
	case err != nil:
		r.Raise(r.errorTable(err))
	}
	return lua.LBool(cmd.Permit(r.rules, args) == nil)
}
