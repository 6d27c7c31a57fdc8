package server

import (
	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
)

var exportCommands = []command.Command{{
	Name: "lb.export", Arity: -2, Flags: command.NoMulti, ACL: acl.Read, Keys: command.OneKey(command.Read), Local: onConn(export),
	Syntax: "key [PERIOD period] [TEAMS]", Summary: "Streams a whole view of a board, as of one instant.",
}}

func export(c *conn, args [][]byte) error { return c.Export(c.server.db, args, c.drain) }
