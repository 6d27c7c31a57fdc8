package server

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"
)

var clientCommands = []command{
	{name: "client", arity: -2, summary: "Names, lists and ends connections.", subcommands: []command{
		{name: "id", arity: 2, summary: "Returns the connection's id.", local: clientID},
		{name: "getname", arity: 2, summary: "Returns the connection's name.", local: clientGetName},
		{name: "setname", arity: 3, syntax: "name", summary: "Names the connection.", local: clientSetName},
		{name: "setinfo", arity: 4, syntax: "<LIB-NAME name|LIB-VER version>", summary: "Records the client's library.", local: clientSetInfo},
		{name: "info", arity: 2, summary: "Describes the connection.", local: clientInfo},
		{
			name: "list", arity: -2, flags: admin, local: clientList,
			syntax:  "[TYPE <NORMAL|MASTER|REPLICA|PUBSUB>|ID id...]",
			summary: "Describes the open connections.",
		},
		{
			name: "kill", arity: -3, flags: admin, local: clientKill,
			syntax:  "<address|<ID id|ADDR address|LADDR address|TYPE type|USER username|SKIPME <YES|NO>|MAXAGE seconds>...>",
			summary: "Closes connections.",
		},
		{
			name: "unblock", arity: -3, flags: admin, local: clientUnblock,
			syntax:  "id [TIMEOUT|ERROR]",
			summary: "Ends a connection's wait in a blocking command.",
		},
	}},
}

// A profile is what other clients may see of a connection's state.
type profile struct {
	name, library, libraryVersion string

	space           int
	resp3           bool
	multi           bool
	queued, watched int
}

func (c *conn) editProfile(edit func(*profile)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit(&c.profile)
}

func (c *conn) noteCommand(cmd *command) {
	if c.lastCommand.Load() != cmd {
		c.lastCommand.Store(cmd)
	}
}

// describe returns the connection's line in CLIENT LIST. Any goroutine may call it.
func (c *conn) describe() string {
	c.mu.Lock()
	p := c.profile
	c.mu.Unlock()
	state, queued := "N", -1
	if p.multi {
		state, queued = "x", p.queued
	} else if c.server.waiters.has(c.id) {
		state = "b"
	}
	last := "NULL"
	if cmd := c.lastCommand.Load(); cmd != nil {
		last = cmd.fullName
	}
	idle := c.server.uptime() - time.Duration(c.lastActive.Load())
	return fmt.Sprintf("id=%d addr=%s laddr=%s name=%s age=%d idle=%d flags=%s db=%d sub=0 psub=0 ssub=0 "+
		"multi=%d watch=%d omem=%d cmd=%s user=%s resp=%d lib-name=%s lib-ver=%s\n",
		c.id, c.remote, c.local, p.name, c.age(), idle/time.Second, state, p.space,
		queued, p.watched, c.socket.Unread(), last, defaultUser, protocolVersion(p.resp3), p.library, p.libraryVersion)
}

// age returns the seconds since the client connected.
func (c *conn) age() int64 { return int64((c.server.uptime() - c.opened) / time.Second) }

// parseLabel reads text that must stay one word of a line of CLIENT LIST.
func parseLabel(arg []byte, what string) (string, error) {
	if slices.ContainsFunc(arg, func(b byte) bool { return b < '!' || b > '~' }) {
		return "", replyError("ERR " + what + " cannot contain spaces, newlines or special characters.")
	}
	return string(arg), nil
}

func clientID(c *conn, _ [][]byte) error {
	c.out.Int64(c.id)
	return nil
}

func clientGetName(c *conn, _ [][]byte) error {
	if c.profile.name == "" {
		c.out.Null()
	} else {
		c.out.BulkString(c.profile.name)
	}
	return nil
}

func clientSetName(c *conn, args [][]byte) error {
	return c.setLabel(&c.profile.name, args[2], "Client names")
}

func clientSetInfo(c *conn, args [][]byte) error {
	switch attribute := args[2]; {
	case is(attribute, "lib-name"):
		return c.setLabel(&c.profile.library, args[3], string(attribute))
	case is(attribute, "lib-ver"):
		return c.setLabel(&c.profile.libraryVersion, args[3], string(attribute))
	default:
		return replyError(fmt.Sprintf("ERR Unrecognized option '%s'", excerpt(attribute, quotedBytes)))
	}
}

// setLabel sets a field of the profile, and replies.
func (c *conn) setLabel(field *string, arg []byte, what string) error {
	label, err := parseLabel(arg, what)
	if err != nil {
		return err
	}
	c.editProfile(func(*profile) { *field = label })
	c.out.OK()
	return nil
}

func clientInfo(c *conn, _ [][]byte) error {
	c.out.Text(c.describe())
	return nil
}

// A clientFilter chooses connections.
type clientFilter func(*conn) bool

func clientList(c *conn, args [][]byte) error {
	chosen, err := parseListFilter(args[2:])
	if err != nil {
		return err
	}
	var lines strings.Builder
	for _, client := range c.server.clients() {
		if chosen(client) {
			lines.WriteString(client.describe())
		}
	}
	c.out.Text(lines.String())
	return nil
}

func parseListFilter(args [][]byte) (clientFilter, error) {
	switch {
	case len(args) == 0:
		return func(*conn) bool { return true }, nil
	case len(args) == 2 && is(args[0], "type"):
		return parseClientType(args[1])
	case len(args) < 2 || !is(args[0], "id"):
		return nil, errSyntax
	}
	ids := map[int64]bool{}
	for _, arg := range args[1:] {
		id, err := parseInt(arg)
		if err != nil {
			return nil, replyError("ERR Invalid client ID")
		}
		ids[id] = true
	}
	return func(c *conn) bool { return ids[c.id] }, nil
}

// parseClientType reads one of Redis's types of client. All here are normal.
func parseClientType(arg []byte) (clientFilter, error) {
	normal := is(arg, "normal")
	if !normal && !is(arg, "master") && !is(arg, "replica") && !is(arg, "slave") && !is(arg, "pubsub") {
		return nil, replyError(fmt.Sprintf("ERR Unknown client type '%s'", excerpt(arg, quotedBytes)))
	}
	return func(*conn) bool { return normal }, nil
}

func clientKill(c *conn, args [][]byte) error {
	if len(args) == 3 {
		if c.kill(func(client *conn) bool { return client.remote == string(args[2]) }) == 0 {
			return replyError("ERR No such client")
		}
		c.out.OK()
		return nil
	}
	// A later clause replaces an earlier one of its name.
	filters := map[string]clientFilter{"skipme": func(client *conn) bool { return client != c }}
	for clause := range slices.Chunk(args[2:], 2) {
		if len(clause) < 2 {
			return errSyntax
		}
		name := string(bytes.ToLower(excerpt(clause[0], quotedBytes)))
		filter, err := c.parseKillFilter(name, clause[1])
		if err != nil {
			return err
		}
		filters[name] = filter
	}
	c.out.Int(c.kill(func(client *conn) bool {
		for _, chosen := range filters {
			if !chosen(client) {
				return false
			}
		}
		return true
	}))
	return nil
}

func (c *conn) parseKillFilter(name string, value []byte) (clientFilter, error) {
	n, notInteger := parseInt(value)
	switch name {
	case "id":
		if n < 1 {
			return nil, replyError("ERR client-id should be greater than 0")
		}
		return func(client *conn) bool { return client.id == n }, nil
	case "maxage":
		if notInteger != nil {
			return nil, replyError("ERR maxage is not an integer or out of range")
		} else if n < 1 {
			return nil, replyError("ERR maxage should be greater than 0")
		}
		return func(client *conn) bool { return client.age() >= n }, nil
	case "addr":
		return func(client *conn) bool { return client.remote == string(value) }, nil
	case "laddr":
		return func(client *conn) bool { return client.local == string(value) }, nil
	case "type":
		return parseClientType(value)
	case "user":
		if string(value) != defaultUser {
			return nil, replyError(fmt.Sprintf("ERR No such user '%s'", excerpt(value, quotedBytes)))
		}
		return func(*conn) bool { return true }, nil
	case "skipme":
		if skip := is(value, "yes"); skip || is(value, "no") {
			return func(client *conn) bool { return !skip || client != c }, nil
		}
	}
	return nil, errSyntax
}

// kill closes the chosen connections, and returns their number. c itself gets
// its reply first.
func (c *conn) kill(chosen clientFilter) int {
	killed := 0
	for _, client := range c.server.clients() {
		if !chosen(client) {
			continue
		}
		killed++
		if client == c {
			c.end(errHangUp)
		} else {
			client.socket.Abort()
			c.server.forget(client)
		}
	}
	return killed
}

func clientUnblock(c *conn, args [][]byte) error {
	why := errTimedOut
	switch {
	case len(args) > 4:
		return errSubcommandSyntax(args)
	case len(args) == 3 || is(args[3], "timeout"):
	case is(args[3], "error"):
		why = replyError("UNBLOCKED client unblocked via CLIENT UNBLOCK")
	default:
		return replyError("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR")
	}
	id, err := parseInt(args[2])
	if err != nil {
		return err
	}
	c.out.Bool(c.server.waiters.interrupt(id, why))
	return nil
}
