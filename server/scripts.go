package server

import (
	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/command/script"
)

func (s *Server) scriptCommands() []command.Command {
	return append(script.Commands(&s.scripts, s.options.Logger), command.Command{
		Name: "function", Arity: -2, Summary: "Functions are not offered.", Subcommands: []command.Command{
			{Name: "flush", Arity: -2, ACL: acl.Write, Syntax: "[ASYNC|SYNC]", Summary: "Does nothing: there are no functions.", Local: functionFlush},
		},
	})
}

func functionFlush(c *command.Context, args [][]byte) error {
	if len(args) > 3 {
		return command.SubcommandError(args)
	}
	if len(args) == 3 && command.KeywordAmong(args[2], "sync", "async") == "" {
		return command.Error("ERR FUNCTION FLUSH only supports SYNC|ASYNC option")
	}
	return acknowledge(c, args)
}
