package server

import (
	"sync"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/net/resp"
	"github.com/tiebreakdb/tiebreak/internal/net/socket"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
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
	home     []byte // where the input is, unless it needs more room
	input    []byte // received and not yet framed
	outgrown bool   // the input has been longer than keepSize
	out      resp.Writer
	streamed bool // part of the running command's reply is sent

	// The batch being built. A call, and the step of the same index, is one
	// command; its arguments are slices of the input, listed in args.
	args  [][]byte
	calls []call
	batch core.Batch
	ops   []opPool // by command
	wait  wait     // of the last blocking command parsed

	entries []zset.Entry // of a range, on their way into the reply
	view    boardRead

	timing timing
}

// An opPool holds the operations of one command, to be used again in each batch.
type opPool struct {
	ops  []op.Op
	used int
}

var workspaces sync.Pool

func (c *conn) borrowWorkspace() {
	w, ok := workspaces.Get().(*workspace)
	if !ok {
		w = &workspace{home: make([]byte, inputSize), ops: make([]opPool, len(c.server.commands.all))}
	}
	w.input = w.home[:0]
	w.out.RESP3 = c.resp3
	c.workspace = w
}

// returnWorkspace gives the workspace back if no input is left in it. One that
// a large command or reply has swollen is left to the collector, whole: its
// arguments and operations point into the large buffers too.
func (c *conn) returnWorkspace() {
	w := c.workspace
	swollen := w.outgrown || cap(w.out.Buffer) > keepSize
	switch {
	case len(w.input) == 0:
		c.workspace = nil
		if !swollen {
			w.batch.Observer = nil
			workspaces.Put(w)
		}
	case swollen && len(w.input) <= inputSize/2:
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

// newOp returns an operation of cmd that no call of this batch uses.
func (w *workspace) newOp(cmd *command) op.Op {
	pool := &w.ops[cmd.id]
	if pool.used == len(pool.ops) {
		pool.ops = append(pool.ops, cmd.write.newOp())
	}
	pool.used++
	return pool.ops[pool.used-1]
}
