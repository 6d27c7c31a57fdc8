package server

import (
	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/net/socket"
)

const (
	// inputSize is the most that one read takes, unless a command is longer.
	inputSize = 64 << 10
	// keepSize is the largest buffer with which a workspace is used again.
	keepSize = 4 << 20
)

// A workspace is the memory in which commands are read, run and answered. A
// connection borrows one while it has input, so idle clients hold no buffers and
// busy ones share a few that stay in the processor's cache.
type workspace struct {
	command.Context // Its Out holds the replies that are not sent yet.

	home     []byte // where the input is, unless it needs more room
	input    []byte // received and not yet framed
	outgrown bool   // the input has been longer than keepSize

	// The batch being built. A call, and the step of the same index, is one
	// command; its arguments are slices of the input, listed in args.
	args        [][]byte
	calls       []call
	batch       core.Batch
	late        []lateReply
	versions    int  // see maxVersions
	readMayWait bool // see runEndingInRead

	stopwatch stopwatch
	lookups   lookups
}

func (s *Server) takeWorkspace() *workspace {
	w, ok := s.workspaces.Get().(*workspace)
	if !ok {
		w = &workspace{home: make([]byte, inputSize), Context: *command.NewContext(s.commands)}
		w.DB, w.ManualClock, w.Publisher = s.db, s.options.ManualClock, &s.broker
	}
	return w
}

// putWorkspace keeps w for another use. One that a large command or reply has
// swollen is left to the collector, whole: its arguments and operations point into
// the large buffers too.
func (s *Server) putWorkspace(w *workspace) {
	if !w.swollen() {
		w.Caller, w.batch.Observer = nil, nil
		s.workspaces.Put(w)
	}
}

func (w *workspace) swollen() bool { return w.outgrown || cap(w.Out.Buffer) > keepSize }

func (c *conn) borrowWorkspace() {
	w := c.server.takeWorkspace()
	w.input = w.home[:0]
	w.Caller, w.Rules, w.Out.RESP3 = c, c.rules, c.resp3
	c.workspace = w
}

// returnWorkspace gives the workspace back if no input is left in it.
func (c *conn) returnWorkspace() {
	w := c.workspace
	switch {
	case len(w.input) == 0:
		c.workspace = nil
		c.server.putWorkspace(w)
	case w.swollen() && len(w.input) <= inputSize/2:
		c.borrowWorkspace()
		c.input = append(c.input, w.input...)
	}
}

// room returns free space after the input, moving the input to make some. It
// grows with the bytes that have arrived, whatever length they declare.
func (w *workspace) room() []byte {
	switch n := len(w.input); {
	case n == 0 || cap(w.input)-n >= inputSize/2:
	case n <= inputSize/2:
		w.input = append(w.home[:0], w.input...)
	case cap(w.input)-n < socket.MinBuffer:
		w.input = append(make([]byte, 0, 2*n), w.input...)
		w.outgrown = w.outgrown || 2*n > keepSize
	}
	return w.input[len(w.input):cap(w.input)]
}
