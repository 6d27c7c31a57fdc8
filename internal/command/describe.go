package server

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/command/glob"
	"github.com/tiebreakdb/tiebreak/internal/command/syntax"
)

var describeCommands = []command{
	{name: "command", arity: -1, summary: "Describes the commands.", local: commandInfo, subcommands: []command{
		{name: "count", arity: 2, summary: "Returns the number of commands.", local: commandCount},
		{name: "list", arity: -2, syntax: "[FILTERBY <PATTERN pattern|ACLCAT category|MODULE name>]", summary: "Returns the names of commands.", local: commandList},
		{name: "info", arity: -2, syntax: "[name...]", summary: "Returns the arity, flags and key positions of commands.", local: commandInfo},
		{name: "docs", arity: -2, syntax: "[name...]", summary: "Returns the summary and arguments of commands.", local: commandDocs},
		{name: "getkeys", arity: -3, syntax: "command [arg...]", summary: "Returns the keys among a command's arguments.", local: commandGetKeys},
	}},
}

// helpCommand is a subcommand of every command that has any.
var helpCommand = command{name: "help", arity: 2, summary: "Lists the subcommands.", local: help}

func help(c *conn, args [][]byte) error {
	cmd := c.server.commands.named(args[0])
	c.out.Array(1 + 2*len(cmd.subcommands))
	c.out.Status(strings.ToUpper(cmd.name) + " <subcommand> [<arg> ...]. Subcommands are:")
	for _, sub := range cmd.subcommands {
		c.out.Status(strings.TrimSpace(strings.ToUpper(sub.name) + " " + sub.syntax))
		c.out.Status("    " + sub.summary)
	}
	return nil
}

func commandCount(c *conn, _ [][]byte) error {
	c.out.Int(len(c.server.commands.top))
	return nil
}

func commandList(c *conn, args [][]byte) error {
	var chosen func(*command) bool
	switch {
	case len(args) == 2:
		chosen = func(*command) bool { return true }
	case len(args) != 5 || !is(args[2], "filterby"):
		return errSyntax
	case is(args[3], "pattern"):
		pattern := string(bytes.ToLower(args[4]))
		chosen = func(cmd *command) bool { return glob.Match(pattern, cmd.fullName) }
	case is(args[3], "aclcat"):
		category := "@" + string(bytes.ToLower(args[4]))
		chosen = func(cmd *command) bool { return slices.Contains(cmd.categories(), category) }
	case is(args[3], "module"):
		chosen = func(*command) bool { return false }
	default:
		return errSyntax
	}
	var names []string
	for _, cmd := range c.server.commands.all {
		if chosen(cmd) {
			names = append(names, cmd.fullName)
		}
	}
	c.out.Strings(names...)
	return nil
}

// listed returns the commands that the arguments of a subcommand name, with nil
// for an unknown name, or all commands if there are no names.
func (t *table) listed(args [][]byte) []*command {
	if len(args) <= 2 {
		return slices.Clone(t.top)
	}
	var listed []*command
	for _, arg := range args[2:] {
		name, subName, hasSub := bytes.Cut(arg, []byte("|"))
		cmd := t.named(name)
		if cmd != nil && hasSub {
			cmd = cmd.subcommand(subName)
		}
		listed = append(listed, cmd)
	}
	return listed
}

func commandInfo(c *conn, args [][]byte) error {
	listed := c.server.commands.listed(args)
	c.out.Array(len(listed))
	for _, cmd := range listed {
		if c.overflowing() {
			break
		}
		if cmd == nil {
			c.out.Null()
		} else {
			c.writeCommandInfo(cmd)
		}
	}
	return nil
}

func (c *conn) writeCommandInfo(cmd *command) {
	c.out.Array(10)
	c.out.BulkString(cmd.fullName)
	c.out.Int(cmd.arity)
	c.writeWords(cmd.flagNames())
	c.out.Int(cmd.keys.first)
	c.out.Int(cmd.keys.last)
	c.out.Int(cmd.keys.step)
	c.writeWords(cmd.categories())
	c.out.Set(0) // tips
	c.out.Set(0) // key specifications
	c.out.Array(len(cmd.subcommands))
	for i := range cmd.subcommands {
		c.writeCommandInfo(&cmd.subcommands[i])
	}
}

func (c *conn) writeWords(words []string) {
	c.out.Set(len(words))
	for _, word := range words {
		c.out.Status(word)
	}
}

// A trait is a word that describes a command if it holds.
type trait struct {
	word  string
	holds bool
}

func words(traits []trait) []string {
	var list []string
	for _, t := range traits {
		if t.holds {
			list = append(list, t.word)
		}
	}
	return list
}

func (cmd *command) flagNames() []string {
	return words([]trait{
		{"write", cmd.write != nil},
		{"readonly", cmd.read != nil},
		{"denyoom", cmd.is(grows)},
		{"admin", cmd.is(admin)},
		{"blocking", cmd.mayBlock()},
		{"fast", cmd.is(fast)},
		{"no_auth", cmd.is(noAuth)},
		{"no_multi", cmd.is(noMulti)},
		{"movablekeys", cmd.keys.count != 0},
	})
}

// categories returns the categories in which Redis's access lists would put cmd.
func (cmd *command) categories() []string {
	return words([]trait{
		{"@keyspace", cmd.group == "generic"},
		{"@read", cmd.read != nil},
		{"@write", cmd.write != nil},
		{"@set", cmd.group == "set"},
		{"@sortedset", cmd.group == "sorted-set"},
		{"@hash", cmd.group == "hash"},
		{"@string", cmd.group == "string"},
		{"@admin", cmd.is(admin)},
		{"@fast", cmd.is(fast)},
		{"@slow", !cmd.is(fast)},
		{"@blocking", cmd.mayBlock()},
		{"@dangerous", cmd.is(admin)},
		{"@connection", cmd.group == "connection"},
		{"@transaction", cmd.group == "transactions"},
	})
}

func commandDocs(c *conn, args [][]byte) error {
	listed := slices.DeleteFunc(c.server.commands.listed(args), func(cmd *command) bool { return cmd == nil })
	c.out.Map(len(listed))
	for _, cmd := range listed {
		if c.overflowing() {
			break
		}
		if err := c.writeCommandDocs(cmd); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) writeCommandDocs(cmd *command) error {
	arguments, err := syntax.Parse(cmd.syntax)
	if err != nil {
		return err
	}
	c.out.BulkString(cmd.fullName)
	c.out.Map(2 + min(len(arguments), 1) + min(len(cmd.subcommands), 1))
	c.textField("summary", cmd.summary)
	c.textField("group", cmd.group)
	c.writeArguments(arguments)
	if len(cmd.subcommands) > 0 {
		c.out.BulkString("subcommands")
		c.out.Map(len(cmd.subcommands))
	}
	for i := range cmd.subcommands {
		if err := c.writeCommandDocs(&cmd.subcommands[i]); err != nil {
			return err
		}
	}
	return nil
}

// writeArguments writes an entry of a map, unless there are no arguments.
func (c *conn) writeArguments(arguments []syntax.Argument) {
	if len(arguments) == 0 {
		return
	}
	c.out.BulkString("arguments")
	c.out.Array(len(arguments))
	for _, a := range arguments {
		flags := words([]trait{{"optional", a.Optional}, {"multiple", a.Repeats}, {"multiple_token", a.TokenRepeats}})
		c.out.Map(2 + min(len(a.Token), 1) + min(len(flags), 1) + min(len(a.Arguments), 1))
		c.textField("name", a.Name)
		c.textField("type", string(a.Type))
		if a.Token != "" {
			c.textField("token", a.Token)
		}
		if len(flags) > 0 {
			c.out.BulkString("flags")
			c.writeWords(flags)
		}
		c.writeArguments(a.Arguments)
	}
}

func commandGetKeys(c *conn, args [][]byte) error {
	args = args[2:]
	cmd, err := c.server.commands.find(args)
	switch {
	case err != nil:
		return replyError("ERR Invalid command specified")
	case cmd.keys == keyRange{}:
		return replyError("ERR The command has no key arguments")
	case !cmd.accepts(len(args)):
		return replyError("ERR Invalid number of arguments specified for command")
	}
	var keys [][]byte
	r := cmd.keys
	if r.last < 0 {
		r.last += len(args)
	}
	for i := r.first; i > 0 && i <= r.last; i += r.step {
		keys = append(keys, args[i])
	}
	if r.count > 0 {
		counted := args[r.count+1:]
		n, err := parseInt(args[r.count])
		if err != nil || n < 1 || n > int64(len(counted)) {
			return replyError("ERR Invalid arguments specified for command")
		}
		keys = append(keys, counted[:n]...)
	}
	c.out.Array(len(keys))
	for _, key := range keys {
		c.out.Bulk(key)
	}
	return nil
}
