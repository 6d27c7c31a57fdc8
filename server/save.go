package server

import (
	"errors"
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

func (s *Server) saveCommands() []command.Command {
	return []command.Command{
		{Name: "save", Arity: 1, Flags: command.Admin | command.NoMulti, Summary: "Writes a snapshot, and waits until it is on disk.", Local: s.save},
		{Name: "bgsave", Arity: -1, Flags: command.Admin, Syntax: "[SCHEDULE]", Summary: "Starts a snapshot.", Local: s.backgroundSave},
		{Name: "lastsave", Arity: 1, Flags: command.Fast, ACL: acl.Admin | acl.Dangerous, Summary: "Returns the Unix time of the newest snapshot.", Local: s.lastSave},
		{
			Name: "shutdown", Arity: -1, Flags: command.Admin | command.NoMulti, Local: onConn(shutdown),
			Syntax: "[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]", Summary: "Stops the server.",
		},
	}
}

var errMemoryOnly = errors.New("this server keeps its data in memory only, and has nowhere to save it")

func (s *Server) save(c *command.Context, _ [][]byte) error {
	files, ok := s.diskLog()
	if !ok {
		return errMemoryOnly
	}
	if err := files.Save(); err != nil {
		return err
	}
	c.Out.OK()
	return nil
}

func (s *Server) backgroundSave(c *command.Context, args [][]byte) error {
	if len(args) > 2 || len(args) == 2 && !command.Is(args[1], "schedule") {
		return command.ErrSyntax
	}
	files, ok := s.diskLog()
	if !ok {
		return errMemoryOnly
	}
	if err := files.SaveInBackground(); err != nil {
		return err
	}
	c.Out.Status("Background saving started")
	return nil
}

// diskStatus returns the status of the DB's files. Without any, the last save
// is the start, as in Redis.
func (s *Server) diskStatus() core.DiskStatus {
	if files, ok := s.diskLog(); ok {
		return files.Status()
	}
	return core.DiskStatus{LastSave: s.started}
}

func (s *Server) lastSave(c *command.Context, _ [][]byte) error {
	c.Out.Int64(s.diskStatus().LastSave.Unix())
	return nil
}

// shutdown makes Serve return. It saves first, so that a failure can be reported
// and the server left running. NOSAVE skips only that: whoever owns the DB still
// closes it, and no acknowledged write is dropped.
func shutdown(c *conn, args [][]byte) error {
	given := map[string]bool{}
	for _, arg := range args[1:] {
		option := command.KeywordAmong(arg, "nosave", "save", "now", "force", "abort")
		if option == "" {
			return command.ErrSyntax
		}
		given[option] = true
	}
	files, stored := c.server.diskLog()
	var err error
	switch {
	case given["save"] && given["nosave"], given["abort"] && len(given) > 1:
		return command.ErrSyntax
	case given["abort"]:
		return command.Error("ERR No shutdown in progress.")
	case stored && !given["nosave"]:
		err = files.SaveLast()
	case given["save"]:
		err = errMemoryOnly
	}
	if err != nil && !given["force"] {
		c.server.options.Logger.Error("SHUTDOWN could not save; SHUTDOWN FORCE stops the server anyway", "error", err)
		return command.Error("ERR Errors trying to SHUTDOWN. Check logs.")
	}
	c.end(errHangUp)
	if err := c.server.stop(); err != nil {
		return fmt.Errorf("close a listener: %w", err)
	}
	return nil
}
