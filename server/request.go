package server

import (
	"errors"

	"github.com/tiebreakdb/tiebreak/internal/command"
)

// requestFunc names the field that a Server embeds, so that it is not exported.
type requestFunc = command.RequestFunc

// maxRequestReply bounds the reply to a request, which is built whole.
const maxRequestReply = 16 << 20

const errReplyTooLong = command.Error("ERR the command has run, but its reply is longer than 16 MiB: ask for less at a time")

// runRequest runs a command for a caller that has no connection.
func (s *Server) runRequest(r *command.Request) error {
	w := s.takeWorkspace()
	w.Caller, w.Rules, w.Out.RESP3, w.Limit, w.Room = r, r.Rules, false, maxRequestReply, maxRequestReply
	defer s.putWorkspace(w)
	if err := s.do(&w.Context, r.Args); err != nil {
		s.counters.errors.Add(1)
		return err
	}
	unread := int64(cap(w.Out.Buffer))
	s.readers.queued.Add(unread)
	defer s.readers.queued.Add(-unread)
	r.Answer(w.Out.Buffer)
	w.Out.Rewind(0)
	return nil
}

// do makes the checks that a connection makes, and runs one command.
func (s *Server) do(c *command.Context, args [][]byte) error {
	cmd, err := s.commands.Find(args)
	if err != nil {
		return err
	}
	if !cmd.Accepts(len(args)) {
		return command.ArityError(cmd.FullName)
	}
	switch err := cmd.Permit(c.Rules, args); {
	case err != nil:
		return err
	case cmd.MayBlock():
		return errNoConnection
	case cmd.Is(command.Grows) && s.memory != nil && s.memory.Passed():
		return errFull
	}
	began := s.uptime()
	err = c.Do(s.db, s.memory, cmd, args)
	s.countCalls(cmd, 1, s.uptime()-began)
	if errors.Is(err, command.ErrOverLimit) {
		return errReplyTooLong
	}
	return err
}
