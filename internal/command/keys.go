package server

import (
	"github.com/tiebreakdb/tiebreak/internal/command/glob"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

var keyCommands = []command{
	{name: "del", arity: -2, keys: allKeys, write: writes(parseDelete, replyDelete),
		syntax: "key...", summary: "Deletes keys, each in constant time."},
	{name: "unlink", arity: -2, keys: allKeys, write: writes(parseDelete, replyDelete),
		syntax: "key...", summary: "Deletes keys, as DEL does."},
	{name: "exists", arity: -2, flags: fast, keys: allKeys, read: countExisting,
		syntax: "key...", summary: "Counts how many of the keys exist."},
	{name: "type", arity: 2, flags: fast, keys: oneKey, read: keyType,
		syntax: "key", summary: "Returns the type of a key's value."},
	{name: "rename", arity: 3, flags: fast, keys: twoKeys, write: writes(parseRename, replyOK[op.Rename]),
		syntax: "key newkey", summary: "Renames a key, and replaces any key of the new name."},
	{name: "renamenx", arity: 3, flags: fast, keys: twoKeys, write: writes(parseRenameNX, func(c *conn, o *op.Rename) { c.out.Bool(o.Applied) }),
		syntax: "key newkey", summary: "Renames a key, unless the new name is taken."},
	{name: "copy", arity: -3, flags: grows, keys: twoKeys, write: writes(parseCopy, func(c *conn, o *op.Copy) { c.out.Bool(o.Applied) }),
		syntax: "source destination [DB database] [REPLACE]", summary: "Copies a key's value and expiry."},
	{name: "keys", arity: 2, read: listKeys,
		syntax: "pattern", summary: "Returns all keys that match a pattern."},
	{name: "scan", arity: -2, read: scanKeys,
		syntax: scanSyntax + " [TYPE type]", summary: "Walks the keys, a few in each call."},
	{name: "randomkey", arity: 1, read: randomKey,
		summary: "Returns a key at random."},
	{name: "dbsize", arity: 1, flags: fast, read: dbsize,
		summary: "Counts the keys of the selected database."},
	{name: "flushdb", arity: -1, write: writes(parseFlush, replyOK[op.Flush]),
		syntax: "[ASYNC|SYNC]", summary: "Deletes all keys of the selected database."},
	{name: "flushall", arity: -1, write: writes(parseFlush, replyOK[op.Flush]),
		syntax: "[ASYNC|SYNC]", summary: "Deletes all keys of all databases."},
}

func parseDelete(o *op.Delete, args [][]byte) error {
	o.Keys = args[1:]
	return nil
}

func replyDelete(c *conn, o *op.Delete) { c.out.Int(o.Deleted) }

func countExisting(c *conn, space *state.Space, args [][]byte) error {
	n := 0
	for _, name := range args[1:] {
		if key := space.Find(name); key.Exists() {
			n++
		}
	}
	c.out.Int(n)
	return nil
}

func keyType(c *conn, space *state.Space, args [][]byte) error {
	if key := space.Find(args[1]); key.Exists() {
		c.out.Status(key.Value().Type())
	} else {
		c.out.Status("none")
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

func parseCopy(o *op.Copy, args [][]byte) (err error) {
	*o = op.Copy{From: args[1], To: args[2]}
	for rest := args[3:]; len(rest) > 0 && err == nil; rest = rest[1:] {
		switch {
		case is(rest[0], "replace"):
			o.Replace = true
		case is(rest[0], "db") && len(rest) > 1:
			rest, o.Elsewhere = rest[1:], true
			o.ToSpace, err = parseSpace(rest[0])
		default:
			return errSyntax
		}
	}
	return err
}

func listKeys(c *conn, space *state.Space, args [][]byte) error {
	mark, n := c.out.Mark(), 0
	space.Scan(0, space.Len(), func(key state.Key) {
		if glob.Match(args[1], key.Name()) {
			c.out.Bulk(key.Name())
			n++
		}
	})
	c.out.ArrayAt(mark, n)
	return nil
}

func randomKey(c *conn, space *state.Space, _ [][]byte) error {
	if key := space.Random(); key.Exists() {
		c.out.Bulk(key.Name())
	} else {
		c.out.Null()
	}
	return nil
}

func dbsize(c *conn, space *state.Space, _ [][]byte) error {
	c.out.Int(space.Len())
	return nil
}

// parseFlush ignores SYNC and ASYNC: either way the keys are gone at once, and
// the collector frees their memory.
func parseFlush(o *op.Flush, args [][]byte) error {
	if len(args) > 2 || len(args) == 2 && !is(args[1], "sync") && !is(args[1], "async") {
		return errSyntax
	}
	o.All = is(args[0], "flushall")
	return nil
}
