// Package command holds the table of commands, and the handlers of those that
// read and write data. It knows no socket: a handler gets its arguments and a
// [Context], which says who calls and takes the reply.
//
// A handler of a write turns arguments into an operation, and the operation's
// result into a reply. A handler of a read looks at a [state.Space]. Neither
// takes the DB's lock, so a caller may run them in any of three ways:
//
//   - [Context.Prepare] and [Context.Reply] put commands into a batch of the
//     caller's own, as a connection does with a pipeline or a transaction.
//   - [Context.Do] runs one command against a DB.
//   - [Context.Apply] runs one command for a [Script], which holds the lock.
//
// A server adds its own entries to the table, for the commands that concern it
// or a connection.
package command

import (
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// A Command is an entry of the table. It has one of read, write and Local,
// unless it has subcommands. One with both read and write reads when it has no
// arguments.
//
// Every handler is given the whole command, so args[0] is its name. It must not
// keep the arguments. If it fails, what it has written is dropped.
type Command struct {
	Name     string // in lower case
	Arity    int    // the number of arguments, name included; -n means at least n
	Flags    Flags
	Keys     []KeySpec
	Channels ChannelUse
	Syntax   string // the arguments, as package syntax reads them
	Summary  string

	// ACL holds the command's categories. An entry gives only those that do not
	// follow from its group, its parent, its flags or its handler, and the table
	// adds the rest.
	ACL acl.Categories

	// read runs under the DB's lock or, as a LongRead, on a space that has only its keys.
	read readFunc
	// member, unless 0, is the argument that names the row that read looks up in
	// the value at args[1], so that a batch can prefetch it. For a write, op.Hint
	// names the row.
	member int
	// write is made by writes or blocks.
	write *writer
	// Local runs outside the DB's lock, once the caller's earlier commands have run.
	Local LocalFunc

	Subcommands []Command

	// The table sets these.
	ID       int    // the index in Table.All
	FullName string // such as "client|list"
	group    string
}

// A LocalFunc is the handler of a command that is neither a read nor a write of data.
type LocalFunc func(c *Context, args [][]byte) error

type readFunc func(c *Context, space *state.Space, args [][]byte) error

// Flags say how a command is to be treated.
type Flags uint16

// The flags.
const (
	Fast     Flags = 1 << iota // it takes O(1) or O(log n), so is not worth timing by itself
	Grows                      // it is refused above the memory limit
	Admin                      // it concerns the server or other clients
	NoMulti                    // it is refused inside a transaction
	NoAuth                     // it runs before AUTH, and for every user
	NoQueue                    // it runs at once inside a transaction
	Private                    // its arguments may hold the password, or a name that is to be forgotten
	AnyKey                     // it reaches the values of keys that it does not name, so its user needs all keys
	Everyone                   // every user may call it
	unranked                   // it needs its member's row, but not the row's position
)

// Is reports whether the command has any of the flags.
func (cmd *Command) Is(f Flags) bool { return cmd.Flags&f != 0 }

// MayWrite reports whether the command can change data.
func (cmd *Command) MayWrite() bool { return cmd.write != nil }

// MayBeLong reports whether the command is a read that can take many rows.
func (cmd *Command) MayBeLong() bool {
	return cmd.read != nil && cmd.Keys != nil && !cmd.Is(Fast|AnyKey)
}

// MayBlock reports whether the command can wait for something to pop.
func (cmd *Command) MayBlock() bool { return cmd.write != nil && cmd.write.blocking }

// writes reports whether the command is a write when it is given args.
func (cmd *Command) writes(args [][]byte) bool {
	return cmd.write != nil && (cmd.read == nil || len(args) > 1)
}

// Accepts reports whether the command takes that many arguments, its name included.
func (cmd *Command) Accepts(argCount int) bool {
	return argCount == cmd.Arity || cmd.Arity < 0 && argCount >= -cmd.Arity
}

// Categories returns the categories of the command when it is given args. They
// are those of ACL, unless the command both reads and writes: then only its
// write is dangerous.
func (cmd *Command) Categories(args [][]byte) acl.Categories {
	switch {
	case cmd.read == nil || cmd.write == nil:
		return cmd.ACL
	case cmd.writes(args):
		return cmd.ACL &^ acl.Read
	}
	return cmd.ACL &^ (acl.Write | acl.Dangerous)
}
