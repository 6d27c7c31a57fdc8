package command

import (
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

var renamedKeys = []KeySpec{keyAt(1, Read|Written), keyAt(2, Written)}

var keyCommands = []Command{
	{Name: "del", Arity: -2, Keys: AllKeys(Written), write: writes(parseDelete, replyDelete),
		Syntax: "key...", Summary: "Deletes keys, each in constant time."},
	{Name: "unlink", Arity: -2, ACL: acl.Fast, Keys: AllKeys(Written), write: writes(parseDelete, replyDelete),
		Syntax: "key...", Summary: "Deletes keys, as DEL does."},
	{Name: "exists", Arity: -2, Flags: Fast, Keys: AllKeys(Inspected), read: countExisting,
		Syntax: "key...", Summary: "Counts how many of the keys exist."},
	{Name: "touch", Arity: -2, Flags: Fast, Keys: AllKeys(Inspected), read: countExisting,
		Syntax: "key...", Summary: "Counts how many of the keys exist, as EXISTS does."},
	{Name: "type", Arity: 2, Flags: Fast, Keys: oneKey(Inspected), read: keyType,
		Syntax: "key", Summary: "Returns the type of a key's value."},
	{Name: "rename", Arity: 3, Flags: Fast, ACL: acl.Slow, Keys: renamedKeys, write: writes(parseRename, replyOK[op.Rename]),
		Syntax: "key newkey", Summary: "Renames a key, and replaces any key of the new name."},
	{Name: "renamenx", Arity: 3, Flags: Fast, Keys: renamedKeys, write: writes(parseRenameNX, func(c *Context, o *op.Rename) { c.Out.Bool(o.Applied) }),
		Syntax: "key newkey", Summary: "Renames a key, unless the new name is taken."},
	{Name: "copy", Arity: -3, Flags: Grows, Keys: []KeySpec{keyAt(1, Read), keyAt(2, Written)}, write: writes(parseCopy, func(c *Context, o *op.Copy) { c.Out.Bool(o.Applied) }),
		Syntax: "source destination [DB database] [REPLACE]", Summary: "Copies a key's value and expiry."},
	{Name: "move", Arity: 3, Flags: Fast, Keys: oneKey(Read | Written), write: writes(parseMove, func(c *Context, o *op.Move) { c.Out.Bool(o.Applied) }),
		Syntax: "key database", Summary: "Moves a key to another database, unless it exists there."},
	objectCommand,
	{Name: "keys", Arity: 2, ACL: acl.Dangerous, read: listKeys,
		Syntax: "pattern", Summary: "Returns all keys that match a pattern."},
	{Name: "scan", Arity: -2, read: scanKeys,
		Syntax: scanSyntax + " [TYPE type]", Summary: "Walks the keys, a few in each call."},
	{Name: "randomkey", Arity: 1, read: randomKey,
		Summary: "Returns a key at random."},
	{Name: "dbsize", Arity: 1, Flags: Fast, read: dbsize,
		Summary: "Counts the keys of the selected database."},
	{Name: "flushdb", Arity: -1, ACL: acl.Dangerous, write: writes(parseFlush, replyOK[op.Flush]),
		Syntax: "[ASYNC|SYNC]", Summary: "Deletes all keys of the selected database."},
	{Name: "flushall", Arity: -1, ACL: acl.Dangerous, write: writes(parseFlush, replyOK[op.Flush]),
		Syntax: "[ASYNC|SYNC]", Summary: "Deletes all keys of all databases."},
}

func parseDelete(o *op.Delete, args [][]byte) error {
	o.Keys = args[1:]
	return nil
}

func replyDelete(c *Context, o *op.Delete) { c.Out.Int(o.Deleted) }

func countExisting(c *Context, space *state.Space, args [][]byte) error {
	n := 0
	for _, name := range args[1:] {
		if key := space.Find(name); key.Exists() {
			n++
		}
	}
	c.Out.Int(n)
	return nil
}

func keyType(c *Context, space *state.Space, args [][]byte) error {
	if key := space.Find(args[1]); key.Exists() {
		c.Out.Status(key.Value().Type())
	} else {
		c.Out.Status("none")
	}
	return nil
}

func parseRename(o *op.Rename, args [][]byte) error {
	*o = op.Rename{From: args[1], To: args[2]}
	return nil
}

func parseRenameNX(o *op.Rename, args [][]byte) error {
	*o = op.Rename{From: args[1], To: args[2], OnlyNew: true}
	return nil
}

func parseMove(o *op.Move, args [][]byte) (err error) {
	o.Key = args[1]
	o.ToSpace, err = ParseSpace(args[2])
	return err
}

func parseCopy(o *op.Copy, args [][]byte) (err error) {
	*o = op.Copy{From: args[1], To: args[2]}
	for rest := args[3:]; len(rest) > 0 && err == nil; rest = rest[1:] {
		switch {
		case Is(rest[0], "replace"):
			o.Replace = true
		case Is(rest[0], "db") && len(rest) > 1:
			rest, o.Elsewhere = rest[1:], true
			o.ToSpace, err = ParseSpace(rest[0])
		default:
			return ErrSyntax
		}
	}
	return err
}

func listKeys(c *Context, space *state.Space, args [][]byte) error {
	matches, err := c.matcher(args[1])
	if err != nil {
		return err
	}
	mark, n := c.Out.Mark(), 0
	c.scanKeys(space, 0, space.Len(), func(key state.Key) {
		if !c.full() && matches(key.Name()) {
			c.Out.Bulk(key.Name())
			n++
		}
	})
	c.Out.ArrayAt(mark, n)
	return nil
}

func randomKey(c *Context, space *state.Space, _ [][]byte) error {
	if key := c.randomKey(space); key.Exists() {
		c.Out.Bulk(key.Name())
	} else {
		c.Out.Null()
	}
	return nil
}

func dbsize(c *Context, space *state.Space, _ [][]byte) error {
	c.Out.Int(space.Len())
	return nil
}

// parseFlush ignores SYNC and ASYNC: either way the keys are gone at once, and
// the collector frees their memory.
func parseFlush(o *op.Flush, args [][]byte) error {
	if len(args) > 2 || len(args) == 2 && !Is(args[1], "sync") && !Is(args[1], "async") {
		return ErrSyntax
	}
	o.All = Is(args[0], "flushall")
	return nil
}
