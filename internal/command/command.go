package server

import (
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// A command is an entry of the table. It has one of read, write and local,
// unless it has subcommands; one with both read and write reads when it has no
// arguments. Every handler is given the whole command, so args[0] is its name,
// and must not keep the arguments.
type command struct {
	name    string // in lower case
	arity   int    // the number of arguments, name included; -n means at least n
	flags   flags
	keys    keyRange
	member  int    // the argument to prefetch in args[1]'s value, if not 0; -1 is the last
	syntax  string // the arguments, as package syntax reads them
	summary string

	// read runs under the DB's lock. What it wrote is dropped if it fails.
	read readFunc
	// write is made by writes or blocks.
	write *writer
	// local runs outside the lock, once the commands before it have run.
	local func(c *conn, args [][]byte) error

	subcommands []command

	// Set by the table.
	id       int
	fullName string // such as "client|list"
	group    string
}

type readFunc func(c *conn, space *state.Space, args [][]byte) error

type flags uint16

const (
	fast     flags = 1 << iota // O(1) or O(log n), so not worth timing by itself
	grows                      // refused above the memory limit
	unranked                   // it needs its member's row, but not the row's position
	admin                      // concerns the server or other clients
	noMulti                    // refused inside a transaction
	noAuth                     // runs before AUTH
	noQueue                    // runs at once inside a transaction
	private                    // its arguments may hold the password, or a name that is to be forgotten
)

func (cmd *command) is(f flags) bool { return cmd.flags&f != 0 }

func (cmd *command) mayBlock() bool { return cmd.write != nil && cmd.write.blocking }

func (cmd *command) accepts(argCount int) bool {
	return argCount == cmd.arity || cmd.arity < 0 && argCount >= -cmd.arity
}

// A keyRange says which arguments are keys.
type keyRange struct {
	first, last, step int // as in COMMAND INFO: a negative last counts from the end
	count             int // if not 0, the argument that says how many keys follow it
}

var (
	oneKey  = keyRange{first: 1, last: 1, step: 1}
	twoKeys = keyRange{first: 1, last: 2, step: 1}
	allKeys = keyRange{first: 1, last: -1, step: 1}
)

// A writer turns a command's arguments into an operation, and the operation's
// result into a reply.
type writer struct {
	newOp    func() op.Op
	parse    func(c *conn, o op.Op, args [][]byte) error
	reply    func(c *conn, o op.Op)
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
func writes[O any, P opPointer[O]](parse func(*O, [][]byte) error, reply func(*conn, *O)) *writer {
	return &writer{
		newOp: func() op.Op { return P(new(O)) },
		parse: func(_ *conn, o op.Op, args [][]byte) error { return parse(o.(P), args) },
		reply: func(c *conn, o op.Op) { reply(c, o.(P)) },
	}
}

// blocks declares a write that waits for a sorted set to pop from. If there was
// none, reply writes nothing and returns false.
func blocks[O any, P opPointer[O]](parse func(*O, [][]byte) (wait, error), reply func(*conn, *O) (served bool)) *writer {
	return &writer{
		newOp: func() op.Op { return P(new(O)) },
		parse: func(c *conn, o op.Op, args [][]byte) (err error) {
			c.wait, err = parse(o.(P), args)
			return err
		},
		reply: func(c *conn, o op.Op) {
			if !reply(c, o.(P)) {
				c.block()
			}
		},
		blocking: true,
	}
}

// replyOK is the reply of a write that has no result.
func replyOK[O any](c *conn, _ *O) { c.out.OK() }
