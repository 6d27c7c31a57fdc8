package server

import (
	"math"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

var connectionCommands = []command{
	{name: "ping", arity: -1, flags: fast, syntax: "[message]", summary: "Returns PONG, or the message.", local: ping},
	{name: "echo", arity: 2, flags: fast, syntax: "message", summary: "Returns the message.", local: echo},
	{name: "quit", arity: -1, flags: fast | noAuth | noQueue, summary: "Closes the connection.", local: quit},
	{name: "reset", arity: 1, flags: fast | noQueue, summary: "Makes the connection as it was when new.", local: reset},
	{name: "select", arity: 2, flags: fast, syntax: "index", summary: "Chooses the database, from 0 to 15.", local: selectSpace},
	{name: "auth", arity: -2, flags: fast | noAuth | private, syntax: "[username] password", summary: "Gives the password.", local: auth},
	{
		name: "hello", arity: -1, flags: fast | noAuth | private, local: hello,
		syntax:  "[protover [AUTH username password] [SETNAME clientname]]",
		summary: "Chooses the version of the protocol, and describes the server.",
	},
	{name: "readonly", arity: 1, flags: fast, summary: "Does nothing: every node serves reads.", local: acknowledge},
	{name: "readwrite", arity: 1, flags: fast, summary: "Does nothing: it undoes READONLY.", local: acknowledge},
}

func acknowledge(c *conn, _ [][]byte) error {
	c.out.OK()
	return nil
}

func ping(c *conn, args [][]byte) error {
	switch len(args) {
	case 1:
		c.out.Status("PONG")
	case 2:
		c.out.Bulk(args[1])
	default:
		return errArity("ping")
	}
	return nil
}

func echo(c *conn, args [][]byte) error {
	c.out.Bulk(args[1])
	return nil
}

func quit(c *conn, _ [][]byte) error {
	c.out.OK()
	c.end(errHangUp)
	return nil
}

func reset(c *conn, _ [][]byte) error {
	c.discard()
	c.setSpace(0)
	c.setRESP3(false)
	c.editProfile(func(p *profile) { p.name = "" })
	c.setAuthenticated(!c.server.password.Required())
	c.out.Status("RESET")
	return nil
}

func selectSpace(c *conn, args [][]byte) error {
	space, err := parseSpace(args[1])
	if err != nil {
		return err
	}
	c.setSpace(space)
	c.out.OK()
	return nil
}

// parseSpace reads the index of a database.
func parseSpace(arg []byte) (int, error) {
	index, err := parseInt(arg)
	switch {
	case err != nil:
		return 0, err
	case index < math.MinInt32 || index > math.MaxInt32:
		return 0, replyError("ERR value is out of range, value must between -2147483648 and 2147483647")
	case index < 0 || index >= state.Spaces:
		return 0, replyError("ERR DB index is out of range")
	}
	return int(index), nil
}

func (c *conn) setSpace(space int) {
	c.space = space
	c.editProfile(func(p *profile) { p.space = space })
}

func (c *conn) setRESP3(on bool) {
	c.resp3, c.out.RESP3 = on, on
	c.editProfile(func(p *profile) { p.resp3 = on })
}

// textField writes an entry of a map.
func (c *conn) textField(key, value string) {
	c.out.BulkString(key)
	c.out.BulkString(value)
}

// intField writes an entry of a map.
func (c *conn) intField(key string, value int64) {
	c.out.BulkString(key)
	c.out.Int64(value)
}
