package server

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/net/resp"
)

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
	g.version, err = parseInt(args[0])
	if err != nil {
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
			g.name, err = parseLabel(args[1], "Client names")
			if err != nil {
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
