package server

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/command"
)

var clientCommands = []command.Command{
	{Name: "client", Arity: -2, Summary: "Names, lists and ends connections.", Subcommands: []command.Command{
		{Name: "id", Arity: 2, Summary: "Returns the connection's id.", Local: onConn(clientID)},
		{Name: "getname", Arity: 2, Summary: "Returns the connection's name.", Local: onConn(clientGetName)},
		{Name: "setname", Arity: 3, Syntax: "name", Summary: "Names the connection.", Local: onConn(clientSetName)},
		{Name: "setinfo", Arity: 4, Syntax: "<LIB-NAME name|LIB-VER version>", Summary: "Records the client's library.", Local: onConn(clientSetInfo)},
		{Name: "info", Arity: 2, Summary: "Describes the connection.", Local: onConn(clientInfo)},
		{
			Name: "list", Arity: -2, Flags: command.Admin, Local: onConn(clientList),
			Syntax:  "[TYPE <NORMAL|MASTER|REPLICA|PUBSUB>|ID id...]",
			Summary: "Describes the open connections.",
		},
		{
			Name: "kill", Arity: -3, Flags: command.Admin, Local: onConn(clientKill),
			Syntax:  "<address|<ID id|ADDR address|LADDR address|TYPE type|USER username|SKIPME <YES|NO>|MAXAGE seconds>...>",
			Summary: "Closes connections.",
		},
		{
			Name: "unblock", Arity: -3, Flags: command.Admin, Local: onConn(clientUnblock),
			Syntax:  "id [TIMEOUT|ERROR]",
			Summary: "Ends a connection's wait in a blocking command.",
		},
	}},
}

// parseLabel reads text that must stay one word of a line of CLIENT LIST.
func parseLabel(arg []byte, what string) (string, error) {
	if slices.ContainsFunc(arg, func(b byte) bool { return b < '!' || b > '~' }) {
		return "", command.Error("ERR " + what + " cannot contain spaces, newlines or special characters.")
	}
	return string(arg), nil
}

func clientID(c *conn, _ [][]byte) error {
	c.Out.Int64(c.client.id)
	return nil
}

func clientGetName(c *conn, _ [][]byte) error {
	if c.client.attributes.name == "" {
		c.Out.Null()
	} else {
		c.Out.BulkString(c.client.attributes.name)
	}
	return nil
}

func clientSetName(c *conn, args [][]byte) error {
	return setLabel(c, &c.client.attributes.name, args[2], "Client names")
}

func clientSetInfo(c *conn, args [][]byte) error {
	switch attribute := args[2]; {
	case command.Is(attribute, "lib-name"):
		return setLabel(c, &c.client.attributes.library, args[3], string(attribute))
	case command.Is(attribute, "lib-ver"):
		return setLabel(c, &c.client.attributes.libraryVersion, args[3], string(attribute))
	default:
		return command.Error(fmt.Sprintf("ERR Unrecognized option '%s'", command.Excerpt(attribute)))
	}
}

// setLabel sets one of the attributes, and replies.
func setLabel(c *conn, field *string, arg []byte, what string) error {
	label, err := parseLabel(arg, what)
	if err != nil {
		return err
	}
	c.client.edit(func(*attributes) { *field = label })
	c.Out.OK()
	return nil
}

func clientInfo(c *conn, _ [][]byte) error {
	c.Out.Text(c.server.describe(c))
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
	for _, other := range c.server.clients() {
		if chosen(other) {
			lines.WriteString(c.server.describe(other))
		}
	}
	c.Out.Text(lines.String())
	return nil
}

func parseListFilter(args [][]byte) (clientFilter, error) {
	switch {
	case len(args) == 0:
		return func(*conn) bool { return true }, nil
	case len(args) == 2 && command.Is(args[0], "type"):
		return parseClientType(args[1])
	case len(args) < 2 || !command.Is(args[0], "id"):
		return nil, command.ErrSyntax
	}
	ids := map[int64]bool{}
	for _, arg := range args[1:] {
		id, err := command.ParseInt(arg)
		if err != nil {
			return nil, command.Error("ERR Invalid client ID")
		}
		ids[id] = true
	}
	return func(c *conn) bool { return ids[c.client.id] }, nil
}

// parseClientType reads one of Redis's types of client. Nodes do not connect as clients here.
func parseClientType(arg []byte) (clientFilter, error) {
	kind := command.KeywordAmong(arg, "normal", "pubsub", "master", "replica", "slave")
	if kind == "" {
		return nil, command.Error(fmt.Sprintf("ERR Unknown client type '%s'", command.Excerpt(arg)))
	}
	return func(c *conn) bool { return kind == choose(c.client.subscribed(), "pubsub", "normal") }, nil
}
