package command

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
)

// A Group is a list of related commands.
type Group struct {
	Name     string         // as in COMMAND DOCS
	ACL      acl.Categories // those that all of its commands have
	Commands []Command
}

var groups = []Group{
	{"board", acl.Board, boardReadCommands},
	{"board", acl.Board, boardWriteCommands},
	{"board", acl.Board, templateCommands},
	{"board", acl.Board, clockCommands},
	{"generic", acl.Keyspace, keyCommands},
	{"generic", acl.Keyspace, expiryCommands},
	{"string", acl.String, stringCommands},
	{"hash", acl.Hash, hashCommands},
	{"set", acl.Set, setCommands},
	{"sorted-set", acl.SortedSet, zsetCommands},
	{"connection", acl.Connection, pingCommands},
	{"pubsub", acl.PubSub, publishCommands},
	{"server", 0, reportCommands},
	{"server", acl.Connection, describeCommands},
}

// longestName bounds the name of a command, so that it can be folded on the stack.
const longestName = 32

// A Table finds commands by name. It never changes.
type Table struct {
	byName map[string]*Command
	top    []*Command // without subcommands, by name
	all    []*Command // with them, by ID
}

// NewTable returns a table of this package's commands, and of the caller's own.
func NewTable(own ...Group) *Table {
	t := &Table{byName: map[string]*Command{}}
	for _, g := range slices.Concat(groups, own) {
		for _, cmd := range g.Commands {
			if t.byName[cmd.Name] != nil || len(cmd.Name) > longestName {
				panic("command: " + cmd.Name + " is declared twice, or its name is too long")
			}
			if cmd.Subcommands != nil {
				cmd.Subcommands = slices.Concat(cmd.Subcommands, []Command{helpCommand})
			}
			t.add(&cmd, cmd.Name, g.Name, g.ACL)
			t.byName[cmd.Name] = &cmd
			t.top = append(t.top, &cmd)
		}
	}
	slices.SortFunc(t.top, func(a, b *Command) int { return strings.Compare(a.Name, b.Name) })
	return t
}

func (t *Table) add(cmd *Command, fullName, group string, inherited acl.Categories) {
	cmd.ID, cmd.FullName, cmd.group = len(t.all), fullName, group
	t.all = append(t.all, cmd)
	declared := inherited | cmd.ACL
	cmd.ACL = cmd.allCategories(declared)
	for i := range cmd.Subcommands {
		sub := &cmd.Subcommands[i]
		t.add(sub, fullName+"|"+sub.Name, group, declared)
	}
}

// allCategories adds the categories that follow from the command's handler and flags.
func (cmd *Command) allCategories(c acl.Categories) acl.Categories {
	if cmd.Subcommands != nil && cmd.Local == nil && cmd.read == nil {
		return acl.Slow // As in Redis: only its subcommands can run.
	}
	// What a script reads and writes is judged by its own commands.
	if cmd.read != nil && c&acl.Scripting == 0 {
		c |= acl.Read
	}
	if cmd.write != nil && c&acl.Scripting == 0 {
		c |= acl.Write
	}
	if cmd.MayBlock() {
		c |= acl.Blocking
	}
	if cmd.Is(Admin) {
		c |= acl.Admin | acl.Dangerous
	}
	switch {
	case c&(acl.Fast|acl.Slow) != 0:
		return c
	case cmd.Is(Fast):
		return c | acl.Fast
	}
	return c | acl.Slow
}

// All returns the commands and their subcommands, by ID.
func (t *Table) All() []*Command { return t.all }

// named returns the command of that name in any letter case, or nil.
func (t *Table) named(name []byte) *Command {
	var folded [longestName]byte
	if len(name) > len(folded) {
		return nil
	}
	for i, b := range name {
		folded[i] = lower(b)
	}
	return t.byName[string(folded[:len(name)])]
}

func (cmd *Command) subcommand(name []byte) *Command {
	for i := range cmd.Subcommands {
		if Is(name, cmd.Subcommands[i].Name) {
			return &cmd.Subcommands[i]
		}
	}
	return nil
}

// Named returns the command of a full name in any letter case, such as "get" or
// "client|list", or nil.
func (t *Table) Named(fullName []byte) *Command {
	name, subName, hasSub := bytes.Cut(fullName, []byte("|"))
	cmd := t.named(name)
	if cmd != nil && hasSub {
		return cmd.subcommand(subName)
	}
	return cmd
}

// Find returns the command or subcommand that args call for.
func (t *Table) Find(args [][]byte) (*Command, error) {
	cmd := t.named(args[0])
	if cmd == nil {
		return nil, errUnknownCommand(args)
	}
	if cmd.Subcommands == nil || len(args) == 1 {
		return cmd, nil
	}
	if sub := cmd.subcommand(args[1]); sub != nil {
		return sub, nil
	}
	if cmd.MayWrite() { // LB.CLOCK takes a time too.
		return cmd, nil
	}
	return nil, fmt.Errorf("unknown subcommand '%s'. Try %s HELP.", Excerpt(args[1]), strings.ToUpper(cmd.Name)) //nolint:revive,staticcheck // Redis's text.
}
