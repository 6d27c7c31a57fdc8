package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/net/resp"
)

// Users say who may log in to a Server, and what each of them may do.
type Users acl.Users

// LoadUsers reads a file of users, one on each line in the syntax of Redis's
// access lists:
//
//	user admin on >long-secret ~* &* +@all
//	user game  on >other-secret ~game:* +@all -@dangerous
//
// Without a line for the user "default", a client must log in by name. The command
// ACL LOAD reads the file again.
func LoadUsers(path string) (*Users, error) {
	commands := new(Server).newTable()
	users, err := acl.Load(path, func(name string) bool { return commands.Named([]byte(name)) != nil })
	return (*Users)(users), err
}

func (s *Server) aclCommands() []command.Command {
	return []command.Command{
		{Name: "acl", Arity: -2, Summary: "Shows the users, or reads their file again.", Subcommands: []command.Command{
			{Name: "whoami", Arity: 2, Summary: "Returns the name of the connection's user.", Local: onConn(aclWhoAmI)},
			{Name: "users", Arity: 2, Flags: command.Admin, Summary: "Returns the names of the users.", Local: s.aclUsers},
			{Name: "cat", Arity: -2, Syntax: "[category]", Summary: "Returns the categories, or the commands of one.", Local: s.aclCat},
			{Name: "load", Arity: 2, Flags: command.Admin, Summary: "Reads the users file again.", Local: s.aclLoad},
		}},
	}
}

func aclWhoAmI(c *conn, _ [][]byte) error {
	c.Out.BulkString(c.client.attributes.user)
	return nil
}

func (s *Server) aclUsers(c *command.Context, _ [][]byte) error {
	c.Out.Strings(s.users.Names()...)
	return nil
}

func (s *Server) aclCat(c *command.Context, args [][]byte) error {
	var names []string
	switch len(args) {
	case 2:
		for _, name := range acl.All.Names() {
			names = append(names, strings.TrimPrefix(name, "@"))
		}
	case 3:
		name := command.Excerpt(args[2])
		category := acl.Category(string(name))
		if category == 0 {
			return command.Error(fmt.Sprintf("ERR Unknown category '%s'", name))
		}
		for _, cmd := range s.commands.All() {
			if cmd.ACL&category != 0 {
				names = append(names, cmd.FullName)
			}
		}
		slices.Sort(names)
	default:
		return command.SubcommandError(args)
	}
	c.Out.Strings(names...)
	return nil
}

func (s *Server) aclLoad(c *command.Context, _ [][]byte) error {
	if err := s.users.Reload(); err != nil {
		return err
	}
	for _, other := range s.clients() {
		other.socket.Wake() // Received calls updateUser.
	}
	if caller, ok := c.Caller.(*conn); ok {
		caller.updateUser()
	}
	c.Out.OK()
	return nil
}

// setUser makes the connection that user's, or nobody's if user is nil.
func (c *conn) setUser(user *acl.User) {
	if user == nil || user.Rules.Encode() != c.rules.Encode() {
		c.download.end() // It was allowed by other rules.
	}
	c.user, c.rules, c.framer.Limits = user, nil, &resp.Unauthenticated
	name := acl.DefaultUser // as Redis shows a client that has not logged in
	if user != nil {
		name, c.rules, c.framer.Limits, c.maxUnread = user.Name, user.Rules, &resp.Trusted, c.server.maxUnread
	}
	c.client.edit(func(p *attributes) { p.user = name })
	if c.workspace != nil {
		c.Rules = c.rules
	}
}

// updateUser applies the users file, if that has been read again. It ends the
// connection if its user is gone or off, or may not keep its subscriptions.
func (c *conn) updateUser() {
	if c.user == nil || !c.user.Outdated() {
		return
	}
	c.setUser(c.server.users.Find(c.user.Name))
	if c.user == nil || c.subscriber != nil && !c.subscriber.allowed(c.rules) {
		c.end(errHangUp)
	}
}

// permitAgain checks a command of a transaction at EXEC, since its user's rules
// may have changed after it was queued.
func (c *conn) permitAgain(queued call) error {
	reason := "no permission to execute the command or subcommand"
	switch err := queued.cmd.Permit(c.rules, queued.args); {
	case err == nil:
		return nil
	case errors.Is(err, command.ErrKeyRefused):
		reason = "no permission to touch the specified keys"
	case errors.Is(err, command.ErrChannelRefused):
		reason = "no permission to access one of the channels used as arguments"
	}
	return command.Refusal("ACLs rules changed between the moment the transaction was accumulated and the EXEC call. " +
		"This command is no longer allowed for the following reason: " + reason)
}
