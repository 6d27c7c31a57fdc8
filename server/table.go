package server

import (
	"errors"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
)

// newTable returns the commands of package command, and those that concern the
// server or a connection.
func (s *Server) newTable() *command.Table {
	return command.NewTable(
		command.Group{Name: "board", ACL: acl.Board, Commands: dumpCommands},
		command.Group{Name: "connection", ACL: acl.Connection, Commands: slices.Concat(connCommands, loginCommands, clientCommands)},
		command.Group{Name: "transactions", ACL: acl.Transaction, Commands: transactionCommands},
		command.Group{Name: "pubsub", Commands: s.pubsubCommands()},
		command.Group{Name: "sentinel", Commands: s.sentinelCommands()},
		command.Group{Name: "scripting", ACL: acl.Scripting, Commands: s.scriptCommands()},
		command.Group{Name: "server", Commands: slices.Concat(
			backupCommands, waitCommands, s.saveCommands(), s.configCommands(), s.infoCommands(), s.clusterCommands(), s.slowlogCommands(), s.aclCommands(),
		)},
	)
}

var errNoConnection = errors.New("this command needs a connection")

// onConn declares a command that only a connection can call. The other commands
// of this package serve any caller.
func onConn(run func(c *conn, args [][]byte) error) command.LocalFunc {
	return func(context *command.Context, args [][]byte) error {
		c, ok := context.Caller.(*conn)
		if !ok {
			return errNoConnection
		}
		return run(c, args)
	}
}
