package server

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/command"
)

func clientKill(c *conn, args [][]byte) error {
	if len(args) == 3 {
		if kill(c, func(other *conn) bool { return other.client.remote == string(args[2]) }) == 0 {
			return command.Error("ERR No such client")
		}
		c.Out.OK()
		return nil
	}
	// A later clause replaces an earlier one of its name.
	filters := map[string]clientFilter{"skipme": func(other *conn) bool { return other != c }}
	for clause := range slices.Chunk(args[2:], 2) {
		if len(clause) < 2 {
			return command.ErrSyntax
		}
		name := string(bytes.ToLower(command.Excerpt(clause[0])))
		filter, err := parseKillFilter(c, name, clause[1])
		if err != nil {
			return err
		}
		filters[name] = filter
	}
	c.Out.Int(kill(c, func(other *conn) bool {
		for _, chosen := range filters {
			if !chosen(other) {
				return false
			}
		}
		return true
	}))
	return nil
}

func parseKillFilter(c *conn, name string, value []byte) (clientFilter, error) {
	n, notInteger := command.ParseInt(value)
	switch name {
	case "id":
		if n < 1 {
			return nil, command.Error("ERR client-id should be greater than 0")
		}
		return func(other *conn) bool { return other.client.id == n }, nil
	case "maxage":
		if notInteger != nil {
			return nil, command.Error("ERR maxage is not an integer or out of range")
		}
		if n < 1 {
			return nil, command.Error("ERR maxage should be greater than 0")
		}
		return func(other *conn) bool { return c.server.age(other) >= n }, nil
	case "addr":
		return func(other *conn) bool { return other.client.remote == string(value) }, nil
	case "laddr":
		return func(other *conn) bool { return other.client.local == string(value) }, nil
	case "type":
		return parseClientType(value)
	case "user":
		if !slices.Contains(c.server.users.Names(), string(value)) {
			return nil, command.Error(fmt.Sprintf("ERR No such user '%s'", command.Excerpt(value)))
		}
		return func(other *conn) bool { return other.client.readAttributes().user == string(value) }, nil
	case "skipme":
		if skip := command.Is(value, "yes"); skip || command.Is(value, "no") {
			return func(other *conn) bool { return !skip || other != c }, nil
		}
	}
	return nil, command.ErrSyntax
}

// kill closes the chosen connections, and returns their number. c itself gets
// its reply first.
func kill(c *conn, chosen clientFilter) int {
	killed := 0
	for _, other := range c.server.clients() {
		if !chosen(other) {
			continue
		}
		killed++
		if other == c {
			c.end(errHangUp)
		} else {
			other.socket.Abort()
			c.server.forget(other)
		}
	}
	return killed
}

func clientUnblock(c *conn, args [][]byte) error {
	why := errTimedOut
	switch {
	case len(args) > 4:
		return command.SubcommandError(args)
	case len(args) == 3 || command.Is(args[3], "timeout"):
	case command.Is(args[3], "error"):
		why = command.Error("UNBLOCKED client unblocked via CLIENT UNBLOCK")
	default:
		return command.Error("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR")
	}
	id, err := command.ParseInt(args[2])
	if err != nil {
		return err
	}
	c.Out.Bool(c.server.waiters.interrupt(id, why))
	return nil
}
