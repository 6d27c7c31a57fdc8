package server

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command"
)

func (s *Server) slowlogCommands() []command.Command {
	return []command.Command{
		{Name: "slowlog", Arity: -2, Summary: "Shows the commands that took long.", Subcommands: []command.Command{
			{Name: "get", Arity: -2, Flags: command.Admin, Syntax: "[count]", Summary: "Returns the latest slow commands, newest first.", Local: s.slowlogGet},
			{Name: "len", Arity: 2, Flags: command.Admin, Summary: "Returns the number of slow commands kept.", Local: s.slowlogLen},
			{Name: "reset", Arity: 2, Flags: command.Admin, Summary: "Forgets the slow commands.", Local: s.slowlogReset},
		}},
	}
}

type slowlog struct {
	mu      sync.Mutex
	entries []slowEntry // oldest first
	nextID  int64
}

type slowEntry struct {
	id           int64
	when         time.Time
	took         time.Duration
	args         []string
	client, name string
}

func (s *Server) logSlow(client *client, cmd *command.Command, args [][]byte, took time.Duration) {
	if cmd.Name == "exec" {
		return // Its commands have their own entries.
	}
	entry := slowEntry{when: time.Now(), took: took, args: abridge(cmd, args), client: client.remote, name: client.attributes.name}
	log := &s.slowlog
	log.mu.Lock()
	defer log.mu.Unlock()
	entry.id = log.nextID
	log.nextID++
	log.entries = append(log.entries, entry)
	if extra := int64(len(log.entries)) - s.settings[slowlogLength].Load(); extra > 0 {
		log.entries = log.entries[extra:]
	}
}

// abridge returns as much of a command as the slow log keeps.
func abridge(cmd *command.Command, args [][]byte) []string {
	const mostArgs, mostBytes = 32, 128
	kept := make([]string, min(len(args), mostArgs))
	nameLength := 1
	if cmd.FullName != cmd.Name {
		nameLength = 2
	}
	for i := range kept {
		switch arg := args[i]; {
		case i == mostArgs-1 && len(args) > mostArgs:
			kept[i] = fmt.Sprintf("... (%d more arguments)", len(args)-i)
		case i >= nameLength && cmd.Is(command.Private):
			kept[i] = "(redacted)"
		case len(arg) > mostBytes:
			kept[i] = fmt.Sprintf("%s... (%d more bytes)", arg[:mostBytes], len(arg)-mostBytes)
		default:
			kept[i] = string(arg)
		}
	}
	return kept
}

func (s *Server) slowlogGet(c *command.Context, args [][]byte) error {
	count := int64(10)
	if len(args) > 3 {
		return command.SubcommandError(args)
	}
	if len(args) == 3 {
		var err error
		count, err = command.ParseInt(args[2])
		if err != nil || count < -1 {
			return command.Error("ERR count should be greater than or equal to -1")
		}
	}
	log := &s.slowlog
	log.mu.Lock()
	defer log.mu.Unlock()
	entries := log.entries
	if count >= 0 && count < int64(len(entries)) {
		entries = entries[len(entries)-int(count):]
	}
	c.Out.Array(len(entries))
	for _, entry := range slices.Backward(entries) {
		c.Out.Array(6)
		c.Out.Int64(entry.id)
		c.Out.Int64(entry.when.Unix())
		c.Out.Int64(entry.took.Microseconds())
		c.Out.Strings(entry.args...)
		c.Out.BulkString(entry.client)
		c.Out.BulkString(entry.name)
	}
	return nil
}

func (s *Server) slowlogLen(c *command.Context, _ [][]byte) error {
	log := &s.slowlog
	log.mu.Lock()
	defer log.mu.Unlock()
	c.Out.Int(len(log.entries))
	return nil
}

func (s *Server) slowlogReset(c *command.Context, _ [][]byte) error {
	log := &s.slowlog
	log.mu.Lock()
	defer log.mu.Unlock()
	log.entries = nil
	c.Out.OK()
	return nil
}
