package server

import (
	"fmt"
	"math"

	"github.com/tiebreakdb/tiebreak/internal/resp"
	"github.com/tiebreakdb/tiebreak/internal/state"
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

// redisVersion is the Redis whose replies the server follows. Clients choose
// their commands by it.
const redisVersion = "8.0.0"

// defaultUser is the only user.
const defaultUser = "default"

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

func (c *conn) authenticated() bool { return c.framer.Limits == &resp.Trusted }

func (c *conn) setAuthenticated(yes bool) {
	c.framer.Limits = &resp.Unauthenticated
	if yes {
		c.framer.Limits, c.maxUnread = &resp.Trusted, c.server.maxUnread
	}
}

func (c *conn) authenticate(user string, password []byte) error {
	if !c.server.password.Accepts(password) || user != defaultUser {
		return replyError("WRONGPASS invalid username-password pair or user is disabled.")
	}
	c.setAuthenticated(true)
	return nil
}

func auth(c *conn, args [][]byte) error {
	user := defaultUser
	switch {
	case len(args) > 3:
		return errSyntax
	case len(args) == 3:
		user = string(args[1])
	case !c.server.password.Required():
		return replyError("ERR AUTH <password> called without any password configured for the default user. " +
			"Are you sure your configuration is correct?")
	}
	if err := c.authenticate(user, args[len(args)-1]); err != nil {
		return err
	}
	c.out.OK()
	return nil
}

// A greeting is the arguments of HELLO.
type greeting struct {
	version     int64
	credentials [][]byte // user and password, if given
	name        string
}

func (g *greeting) parse(args [][]byte) (err error) {
	if len(args) == 0 {
		return nil
	}
	if g.version, err = parseInt(args[0]); err != nil {
		return replyError("ERR Protocol version is not an integer or out of range")
	}
	if g.version != 2 && g.version != 3 {
		return replyError("NOPROTO unsupported protocol version")
	}
	for args = args[1:]; len(args) > 0; {
		switch {
		case is(args[0], "auth") && len(args) >= 3:
			g.credentials, args = args[1:3], args[3:]
		case is(args[0], "setname") && len(args) >= 2:
			if g.name, err = parseLabel(args[1], "Client names"); err != nil {
				return err
			}
			args = args[2:]
		default:
			return replyError(fmt.Sprintf("ERR Syntax error in HELLO option '%s'", excerpt(args[0], quotedBytes)))
		}
	}
	return nil
}

func hello(c *conn, args [][]byte) error {
	g := greeting{version: protocolVersion(c.resp3), name: c.profile.name}
	if err := g.parse(args[1:]); err != nil {
		return err
	}
	if g.credentials != nil {
		if err := c.authenticate(string(g.credentials[0]), g.credentials[1]); err != nil {
			return err
		}
	}
	if !c.authenticated() {
		return replyError("NOAUTH HELLO must be called with the client already authenticated, otherwise the " +
			"HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the " +
			"RESP protocol version at the same time")
	}
	c.editProfile(func(p *profile) { p.name = g.name })
	c.setRESP3(g.version == 3)

	c.out.Map(7)
	c.textField("server", "redis")
	c.textField("version", redisVersion)
	c.intField("proto", g.version)
	c.intField("id", c.id)
	c.textField("mode", "standalone")
	c.textField("role", choose(c.server.group().Self.Leader, "master", "replica"))
	c.out.BulkString("modules")
	c.out.Array(0)
	return nil
}

func protocolVersion(resp3 bool) int64 {
	if resp3 {
		return 3
	}
	return 2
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
