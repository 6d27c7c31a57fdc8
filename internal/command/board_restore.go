package command

import (
	"github.com/tiebreakdb/tiebreak/internal/db/op"
)

var restoreCommand = Command{
	Name: "lb.restore", Arity: -3, Flags: Grows, Keys: []KeySpec{keyAt(1, Written), keyAt(2, Read|Written)},
	write:  writes(parseRestoreBoard, replyOK[op.RestoreBoard]),
	Syntax: "key hash [PX milliseconds] [REPLACE]", Summary: "Makes a board of the pieces of a dump, and deletes the hash that holds them.",
}

func parseRestoreBoard(o *op.RestoreBoard, args [][]byte) (err error) {
	*o = op.RestoreBoard{Key: args[1], Hash: args[2]}
	for rest := args[3:]; len(rest) > 0 && err == nil; rest = rest[1:] {
		switch {
		case Is(rest[0], "replace"):
			o.Replace = true
		case Is(rest[0], "px") && len(rest) > 1:
			rest = rest[1:]
			o.Expiry, err = inMillis.parse(args, rest[0], 1)
		default:
			return ErrSyntax
		}
	}
	return err
}
