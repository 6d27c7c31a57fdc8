package command

import (
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
)

// A writer turns a command's arguments into an operation, and the operation's
// result into a reply.
type writer struct {
	newOp    func() op.Op
	parse    func(c *Context, o op.Op, args [][]byte) error
	reply    func(c *Context, o op.Op) error
	blocking bool
}

// opPointer is satisfied by *O where that is an operation.
type opPointer[O any] interface {
	*O
	op.Op
}

// writes declares a command that changes data. parse is given an operation that
// may have been used before, and overwrites all of it, keeping at most the room
// in its slices. reply runs under the lock, if the operation succeeded.
func writes[O any, P opPointer[O]](parse func(*O, [][]byte) error, reply func(*Context, *O)) *writer {
	return &writer{
		newOp: func() op.Op { return P(new(O)) },
		parse: func(_ *Context, o op.Op, args [][]byte) error { return parse(o.(P), args) },
		reply: func(c *Context, o op.Op) error {
			reply(c, o.(P))
			return nil
		},
	}
}

// replyOK is the reply of a write that has no result.
func replyOK[O any](c *Context, _ *O) { c.Out.OK() }

// A Wait is what a blocking command waits for.
type Wait struct {
	Keys    [][]byte
	Timeout time.Duration // 0 is for ever
}

// blocks declares a write that waits for a sorted set to pop from. If there was
// none, reply writes nothing and returns false.
func blocks[O any, P opPointer[O]](parse func(*O, [][]byte) (Wait, error), reply func(*Context, *O) (served bool)) *writer {
	return &writer{
		newOp: func() op.Op { return P(new(O)) },
		parse: func(c *Context, o op.Op, args [][]byte) (err error) {
			c.Wait, err = parse(o.(P), args)
			return err
		},
		reply: func(c *Context, o op.Op) error {
			if !reply(c, o.(P)) {
				return ErrWouldBlock
			}
			return nil
		},
		blocking: true,
	}
}

// An opPool holds the operations of one command, to be used again in each batch.
type opPool struct {
	ops  []op.Op
	used int
}

// take returns an operation of w that is not in use.
func (p *opPool) take(w *writer) op.Op {
	if p.used == len(p.ops) {
		p.ops = append(p.ops, w.newOp())
	}
	p.used++
	return p.ops[p.used-1]
}
