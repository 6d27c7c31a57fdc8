package server

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// commands returns the table of all commands. A group is named as in COMMAND DOCS.
var commands = sync.OnceValue(func() *table {
	return newTable([]group{
		{"board", boardReadCommands},
		{"board", boardWriteCommands},
		{"board", exportCommands},
		{"connection", connectionCommands},
		{"connection", clientCommands},
		{"generic", keyCommands},
		{"generic", expiryCommands},
		{"string", stringCommands},
		{"hash", hashCommands},
		{"set", setCommands},
		{"sorted-set", zsetCommands},
		{"server", adminCommands},
		{"server", backupCommands},
		{"server", configCommands},
		{"server", describeCommands},
		{"server", infoCommands},
		{"server", replicationCommands},
		{"sentinel", sentinelCommands},
		{"server", slowlogCommands},
		{"transactions", transactionCommands},
	})
})

type group struct {
	name     string
	commands []command
}

// longestName bounds the name of a command, so that it can be folded on the stack.
const longestName = 32

type table struct {
	byName map[string]*command
	top    []*command // without subcommands, by name
	all    []*command // with them, by id
}

func newTable(groups []group) *table {
	t := &table{byName: map[string]*command{}}
	for _, g := range groups {
		for _, cmd := range g.commands {
			if t.byName[cmd.name] != nil || len(cmd.name) > longestName {
				panic("server: command " + cmd.name + " is declared twice, or its name is too long")
			}
			if cmd.subcommands != nil {
				cmd.subcommands = append(slices.Clip(cmd.subcommands), helpCommand)
			}
			t.add(&cmd, cmd.name, g.name)
			t.byName[cmd.name] = &cmd
			t.top = append(t.top, &cmd)
		}
	}
	slices.SortFunc(t.top, func(a, b *command) int { return strings.Compare(a.name, b.name) })
	return t
}

func (t *table) add(cmd *command, fullName, group string) {
	cmd.id, cmd.fullName, cmd.group = len(t.all), fullName, group
	t.all = append(t.all, cmd)
	for i := range cmd.subcommands {
		sub := &cmd.subcommands[i]
		t.add(sub, fullName+"|"+sub.name, group)
	}
}

// named returns the command of that name in any letter case, or nil.
func (t *table) named(name []byte) *command {
	var folded [longestName]byte
	if len(name) > len(folded) {
		return nil
	}
	for i, b := range name {
		folded[i] = lower(b)
	}
	return t.byName[string(folded[:len(name)])]
}

func (cmd *command) subcommand(name []byte) *command {
	for i := range cmd.subcommands {
		if is(name, cmd.subcommands[i].name) {
			return &cmd.subcommands[i]
		}
	}
	return nil
}

// find returns the command or subcommand that args call for.
func (t *table) find(args [][]byte) (*command, error) {
	cmd := t.named(args[0])
	if cmd == nil {
		return nil, errUnknownCommand(args)
	}
	if cmd.subcommands == nil || len(args) == 1 {
		return cmd, nil
	}
	if sub := cmd.subcommand(args[1]); sub != nil {
		return sub, nil
	}
	return nil, fmt.Errorf("unknown subcommand '%s'. Try %s HELP.", excerpt(args[1], quotedBytes), strings.ToUpper(cmd.name)) //nolint:revive,staticcheck // Redis's text.
}
