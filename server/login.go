package server

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/net/resp"
)

var loginCommands = []command.Command{
	{Name: "auth", Arity: -2, Flags: command.Fast | command.NoAuth | command.Private, Syntax: "[username] password", Summary: "Gives the password.", Local: onConn(auth)},
	{
		Name: "hello", Arity: -1, Flags: command.Fast | command.NoAuth | command.Private, Local: onConn(hello),
		Syntax:  "[protover [AUTH username password] [SETNAME clientname]]",
		Summary: "Chooses the version of the protocol, and describes the server.",
	},
}

// redisVersion is the Redis whose replies the server follows. Clients choose
// their commands by it.
const redisVersion = "8.0.0"

// defaultUser is the only user.
const defaultUser = "default"

func (c *conn) authenticated() bool { return c.framer.Limits == &resp.Trusted }

func (c *conn) setAuthenticated(yes bool) {
	c.framer.Limits = &resp.Unauthenticated
	if yes {
		c.framer.Limits, c.maxUnread = &resp.Trusted, c.server.maxUnread
	}
}

func (c *conn) authenticate(user string, password []byte) error {
	if !c.server.password.Accepts(password) || user != defaultUser {
		return command.Error("WRONGPASS invalid username-password pair or user is disabled.")
	}
	c.setAuthenticated(true)
	return nil
}

func auth(c *conn, args [][]byte) error {
	user := defaultUser
	switch {
	case len(args) > 3:
		return command.ErrSyntax
	case len(args) == 3:
		user = string(args[1])
	case !c.server.password.Required():
		return command.Error("ERR AUTH <password> called without any password configured for the default user. " +
			"Are you sure your configuration is correct?")
	}
	if err := c.authenticate(user, args[len(args)-1]); err != nil {
		return err
	}
	c.Out.OK()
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
	g.version, err = command.ParseInt(args[0])
	if err != nil {
		return command.Error("ERR Protocol version is not an integer or out of range")
	}
	if g.version != 2 && g.version != 3 {
		return command.Error("NOPROTO unsupported protocol version")
	}
	for args = args[1:]; len(args) > 0; {
		switch {
		case command.Is(args[0], "auth") && len(args) >= 3:
			g.credentials, args = args[1:3], args[3:]
		case command.Is(args[0], "setname") && len(args) >= 2:
			g.name, err = parseLabel(args[1], "Client names")
			if err != nil {
				return err
			}
			args = args[2:]
		default:
			return command.Error(fmt.Sprintf("ERR Syntax error in HELLO option '%s'", command.Excerpt(args[0])))
		}
	}
	return nil
}

func hello(c *conn, args [][]byte) error {
	g := greeting{version: protocolVersion(c.resp3), name: c.client.profile.name}
	if err := g.parse(args[1:]); err != nil {
		return err
	}
	if g.credentials != nil {
		if err := c.authenticate(string(g.credentials[0]), g.credentials[1]); err != nil {
			return err
		}
	}
	if !c.authenticated() {
		return command.Error("NOAUTH HELLO must be called with the client already authenticated, otherwise the " +
			"HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the " +
			"RESP protocol version at the same time")
	}
	c.client.edit(func(p *profile) { p.name = g.name })
	c.setRESP3(g.version == 3)

	c.Out.Map(7)
	c.Out.TextField("server", "redis")
	c.Out.TextField("version", redisVersion)
	c.Out.IntField("proto", g.version)
	c.Out.IntField("id", c.client.id)
	c.Out.TextField("mode", "standalone")
	c.Out.TextField("role", choose(c.server.cluster().Self.Leader, "master", "replica"))
	c.Out.BulkString("modules")
	c.Out.Array(0)
	return nil
}

func protocolVersion(resp3 bool) int64 {
	if resp3 {
		return 3
	}
	return 2
}
