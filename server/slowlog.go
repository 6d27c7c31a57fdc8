package server

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

var slowlogCommands = []command{
	{name: "slowlog", arity: -2, summary: "Shows the commands that took long.", subcommands: []command{
		{name: "get", arity: -2, flags: admin, syntax: "[count]", summary: "Returns the latest slow commands, newest first.", local: slowlogGet},
		{name: "len", arity: 2, flags: admin, summary: "Returns the number of slow commands kept.", local: slowlogLen},
		{name: "reset", arity: 2, flags: admin, summary: "Forgets the slow commands.", local: slowlogReset},
	}},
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

func (c *conn) logSlow(cmd *command, args [][]byte, took time.Duration) {
	if cmd.name == "exec" {
		return // Its commands have their own entries.
	}
	entry := slowEntry{when: time.Now(), took: took, args: abridge(cmd, args), client: c.remote, name: c.profile.name}
	log := &c.server.slowlog
	log.mu.Lock()
	defer log.mu.Unlock()
	entry.id = log.nextID
	log.nextID++
	log.entries = append(log.entries, entry)
	if extra := int64(len(log.entries)) - c.server.settings[slowlogLength].Load(); extra > 0 {
		log.entries = log.entries[extra:]
	}
}

// abridge returns as much of a command as the slow log keeps.
func abridge(cmd *command, args [][]byte) []string {
	const mostArgs, mostBytes = 32, 128
	kept := make([]string, min(len(args), mostArgs))
	nameLength := 1
	if cmd.fullName != cmd.name {
		nameLength = 2
	}
	for i := range kept {
		switch arg := args[i]; {
		case i == mostArgs-1 && len(args) > mostArgs:
			kept[i] = fmt.Sprintf("... (%d more arguments)", len(args)-i)
		case i >= nameLength && cmd.is(private):
			kept[i] = "(redacted)"
		case len(arg) > mostBytes:
			kept[i] = fmt.Sprintf("%s... (%d more bytes)", arg[:mostBytes], len(arg)-mostBytes)
		default:
			kept[i] = string(arg)
		}
	}
	return kept
}

func slowlogGet(c *conn, args [][]byte) error {
	count := int64(10)
	if len(args) > 3 {
		return errSubcommandSyntax(args)
	}
	if len(args) == 3 {
		var err error
		if count, err = parseInt(args[2]); err != nil || count < -1 {
			return replyError("ERR count should be greater than or equal to -1")
		}
	}
	log := &c.server.slowlog
	log.mu.Lock()
	defer log.mu.Unlock()
	entries := log.entries
	if count >= 0 && count < int64(len(entries)) {
		entries = entries[len(entries)-int(count):]
	}
	c.out.Array(len(entries))
	for _, entry := range slices.Backward(entries) {
		c.out.Array(6)
		c.out.Int64(entry.id)
		c.out.Int64(entry.when.Unix())
		c.out.Int64(entry.took.Microseconds())
		c.out.Strings(entry.args...)
		c.out.BulkString(entry.client)
		c.out.BulkString(entry.name)
	}
	return nil
}

func slowlogLen(c *conn, _ [][]byte) error {
	log := &c.server.slowlog
	log.mu.Lock()
	defer log.mu.Unlock()
	c.out.Int(len(log.entries))
	return nil
}

func slowlogReset(c *conn, _ [][]byte) error {
	log := &c.server.slowlog
	log.mu.Lock()
	defer log.mu.Unlock()
	log.entries = nil
	c.out.OK()
	return nil
}
