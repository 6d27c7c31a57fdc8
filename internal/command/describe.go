package command

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/command/glob"
)

var describeCommands = []Command{
	{Name: "command", Arity: -1, Summary: "Describes the commands.", Local: commandInfo, Subcommands: []Command{
		{Name: "count", Arity: 2, Summary: "Returns the number of commands.", Local: commandCount},
		{Name: "list", Arity: -2, Syntax: "[FILTERBY <PATTERN pattern|ACLCAT category|MODULE name>]", Summary: "Returns the names of commands.", Local: commandList},
		{Name: "info", Arity: -2, Syntax: "[name...]", Summary: "Returns the arity, flags and key positions of commands.", Local: commandInfo},
		{Name: "docs", Arity: -2, Syntax: "[name...]", Summary: "Returns the summary and arguments of commands.", Local: commandDocs},
		{Name: "getkeys", Arity: -3, Syntax: "command [arg...]", Summary: "Returns the keys among a command's arguments.", Local: commandGetKeys},
	}},
}

// helpCommand is a subcommand of every command that has any.
var helpCommand = Command{Name: "help", Arity: 2, Summary: "Lists the subcommands.", Local: help}

func help(c *Context, args [][]byte) error {
	cmd := c.table.named(args[0])
	c.Out.Array(1 + 2*len(cmd.Subcommands))
	c.Out.Status(strings.ToUpper(cmd.Name) + " <subcommand> [<arg> ...]. Subcommands are:")
	for _, sub := range cmd.Subcommands {
		c.Out.Status(strings.TrimSpace(strings.ToUpper(sub.Name) + " " + sub.Syntax))
		c.Out.Status("    " + sub.Summary)
	}
	return nil
}

func commandCount(c *Context, _ [][]byte) error {
	c.Out.Int(len(c.table.top))
	return nil
}

func commandList(c *Context, args [][]byte) error {
	var chosen func(*Command) bool
	switch {
	case len(args) == 2:
		chosen = func(*Command) bool { return true }
	case len(args) != 5 || !Is(args[2], "filterby"):
		return ErrSyntax
	case Is(args[3], "pattern"):
		pattern, err := glob.Compile(bytes.ToLower(args[4]))
		if err != nil {
			return err
		}
		chosen = func(cmd *Command) bool { return pattern.Match([]byte(cmd.FullName)) }
	case Is(args[3], "aclcat"):
		category := acl.Category(string(Excerpt(args[4])))
		chosen = func(cmd *Command) bool { return cmd.ACL&category != 0 }
	case Is(args[3], "module"):
		chosen = func(*Command) bool { return false }
	default:
		return ErrSyntax
	}
	var names []string
	for _, cmd := range c.table.all {
		if chosen(cmd) {
			names = append(names, cmd.FullName)
		}
	}
	c.Out.Strings(names...)
	return nil
}

// listed returns the commands that the arguments of a subcommand name, with nil
// for an unknown name, or all commands if there are no names.
func (t *Table) listed(args [][]byte) []*Command {
	if len(args) <= 2 {
		return slices.Clone(t.top)
	}
	var listed []*Command
	for _, arg := range args[2:] {
		listed = append(listed, t.Named(arg))
	}
	return listed
}

func commandInfo(c *Context, args [][]byte) error {
	listed := c.table.listed(args)
	c.Out.Array(len(listed))
	for _, cmd := range listed {
		if c.full() {
			break
		}
		if cmd == nil {
			c.Out.Null()
		} else {
			c.writeCommandInfo(cmd)
		}
	}
	return nil
}

func (c *Context) writeCommandInfo(cmd *Command) {
	c.Out.Array(10)
	c.Out.BulkString(cmd.FullName)
	c.Out.Int(cmd.Arity)
	c.writeWords(cmd.flagNames())
	first, last, step, _ := cmd.keyPositions()
	c.Out.Int(first)
	c.Out.Int(last)
	c.Out.Int(step)
	c.writeWords(cmd.ACL.Names())
	c.Out.Set(0) // tips
	c.Out.Set(0) // key specifications
	c.Out.Array(len(cmd.Subcommands))
	for i := range cmd.Subcommands {
		c.writeCommandInfo(&cmd.Subcommands[i])
	}
}

func (c *Context) writeWords(words []string) {
	c.Out.Set(len(words))
	for _, word := range words {
		c.Out.Status(word)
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

func (cmd *Command) flagNames() []string {
	_, _, _, movableKeys := cmd.keyPositions()
	return words([]trait{
		{"write", cmd.write != nil},
		{"readonly", cmd.read != nil},
		{"denyoom", cmd.Is(Grows)},
		{"admin", cmd.Is(Admin)},
		{"pubsub", cmd.ACL&acl.PubSub != 0},
		{"blocking", cmd.ACL&acl.Blocking != 0},
		{"fast", cmd.Is(Fast)},
		{"no_auth", cmd.Is(NoAuth)},
		{"no_multi", cmd.Is(NoMulti)},
		{"movablekeys", movableKeys},
	})
}

func commandGetKeys(c *Context, args [][]byte) error {
	args = args[2:]
	cmd, err := c.table.Find(args)
	switch {
	case err != nil:
		return Error("ERR Invalid command specified")
	case cmd.Keys == nil:
		return Error("ERR The command has no key arguments")
	case !cmd.Accepts(len(args)):
		return Error("ERR Invalid number of arguments specified for command")
	}
	keys, ok := cmd.AppendKeys(nil, args)
	if !ok {
		return Error("ERR Invalid arguments specified for command")
	}
	c.Out.Array(len(keys))
	for _, key := range keys {
		c.Out.Bulk(key.Name)
	}
	return nil
}
