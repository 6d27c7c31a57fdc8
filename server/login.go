package server

import (
	"fmt"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
)

var loginCommands = []command.Command{
	{Name: "auth", Arity: -2, Flags: command.Fast | command.NoAuth | command.Private, Syntax: "[username] password", Summary: "Logs in.", Local: onConn(auth)},
	{
		Name: "hello", Arity: -1, Flags: command.Fast | command.NoAuth | command.Private, Local: onConn(hello),
		Syntax:  "[protover [AUTH username password] [SETNAME clientname]]",
		Summary: "Chooses the version of the protocol, and describes the server.",
	},
}

// redisVersion is the Redis whose replies the server follows. Clients choose
// their commands by it.
const redisVersion = "8.0.0"

// logIn leaves the connection as it was if the password is wrong, and says so late.
func (c *conn) logIn(name string, password []byte) error {
	if user := c.server.users.Login(name, password); user != nil {
		c.setUser(user)
		return nil
	}
	c.flush() // Earlier replies need not wait, and a client that has gone is noticed.
	time.Sleep(acl.FailedLoginDelay)
	c.stopwatch.start(c.server, &c.client)
	if c.server.stopping.Load() || c.socket.Aborted() {
		c.end(errHangUp)
	}
	return command.Error("WRONGPASS invalid username-password pair or user is disabled.")
}

func auth(c *conn, args [][]byte) error {
	name := acl.DefaultUser
	switch {
	case len(args) > 3:
		return command.ErrSyntax
	case len(args) == 3:
		name = string(args[1])
	case c.server.users.Unnamed() != nil:
		return command.Error("ERR AUTH <password> called without any password configured for the default user. " +
			"Are you sure your configuration is correct?")
	}
	if err := c.logIn(name, args[len(args)-1]); err != nil {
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
	g := greeting{version: protocolVersion(c.resp3), name: c.client.attributes.name}
	if err := g.parse(args[1:]); err != nil {
		return err
	}
	if g.credentials != nil {
		if err := c.logIn(string(g.credentials[0]), g.credentials[1]); err != nil {
			return err
		}
	}
	if c.user == nil {
		return command.Error("NOAUTH HELLO must be called with the client already authenticated, otherwise the " +
			"HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the " +
			"RESP protocol version at the same time")
	}
	c.client.edit(func(p *attributes) { p.name = g.name })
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
