package server

import (
	"math"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
)

const errInfiniteIncrement = replyError("ERR value is NaN or Infinity")

var hashCommands = []command{
	{name: "hset", arity: -4, flags: fast | grows, keys: oneKey, write: writes(parseHSet, replyHSet),
		syntax: "key <field value>...", summary: "Sets fields of a hash."},
	{name: "hmset", arity: -4, flags: fast | grows, keys: oneKey, write: writes(parseHSet, replyOK[op.HSet]),
		syntax: "key <field value>...", summary: "Sets fields of a hash, and replies OK."},
	{name: "hsetnx", arity: 4, flags: fast | grows, keys: oneKey, write: writes(parseHSetNX, replyHSet),
		syntax: "key field value", summary: "Sets a field that a hash does not have yet."},
	{name: "hdel", arity: -3, flags: fast, keys: oneKey, write: writes(parseHDel, func(c *conn, o *op.HDel) { c.out.Int(o.Removed) }),
		syntax: "key field...", summary: "Removes fields from a hash."},
	{name: "hincrby", arity: 4, flags: fast | grows, keys: oneKey, write: writes(parseHIncr, func(c *conn, o *op.HIncr) { c.out.Int64(o.Sum) }),
		syntax: "key field increment", summary: "Adds an integer to a field."},
	{name: "hincrbyfloat", arity: 4, flags: fast | grows, keys: oneKey, write: writes(parseHIncrFloat, func(c *conn, o *op.HIncrFloat) { c.out.Bulk(o.Sum) }),
		syntax: "key field increment", summary: "Adds a float to a field."},
	{name: "hget", arity: 3, flags: fast, keys: oneKey, read: readsTable(readHash, hget),
		syntax: "key field", summary: "Returns a field's value."},
	{name: "hmget", arity: -3, flags: fast, keys: oneKey, read: readsTable(readHash, hmget),
		syntax: "key field...", summary: "Returns the values of several fields."},
	{name: "hexists", arity: 3, flags: fast, keys: oneKey, read: readsTable(readHash, tableHas),
		syntax: "key field", summary: "Tells whether a hash has a field."},
	{name: "hstrlen", arity: 3, flags: fast, keys: oneKey, read: readsTable(readHash, hstrlen),
		syntax: "key field", summary: "Returns the length of a field's value."},
	{name: "hlen", arity: 2, flags: fast, keys: oneKey, read: readsTable(readHash, tableLen),
		syntax: "key", summary: "Counts the fields of a hash."},
	{name: "hgetall", arity: 2, keys: oneKey, read: readsTable(readHash, hgetall),
		syntax: "key", summary: "Returns all fields of a hash, with their values."},
	{name: "hkeys", arity: 2, keys: oneKey, read: readsTable(readHash, hkeys),
		syntax: "key", summary: "Returns all fields of a hash."},
	{name: "hvals", arity: 2, keys: oneKey, read: readsTable(readHash, hvals),
		syntax: "key", summary: "Returns all values of a hash."},
	{name: "hrandfield", arity: -2, keys: oneKey, read: hrandfield,
		syntax: "key [count [WITHVALUES]]", summary: "Returns fields at random."},
	{name: "hscan", arity: -3, keys: oneKey, read: hscan,
		syntax: "key " + scanSyntax + " [NOVALUES]", summary: "Walks the fields of a hash, a few in each call."},
}

// noEntries is what a missing hash or set reads as.
var noEntries hash.Table

func readHash(space *state.Space, name []byte) (*hash.Table, error) {
	h, err := state.Read[*hash.Hash](space, name)
	if h == nil {
		return &noEntries, err
	}
	return &h.Table, nil
}

// readsTable makes the handler of a read of one hash or set. reply is given the
// arguments after the key.
func readsTable(read func(*state.Space, []byte) (*hash.Table, error), reply func(*conn, *hash.Table, [][]byte)) readFunc {
	return func(c *conn, space *state.Space, args [][]byte) error {
		t, err := read(space, args[1])
		if err == nil {
			reply(c, t, args[2:])
		}
		return err
	}
}

func parseHSet(o *op.HSet, args [][]byte) error {
	if len(args)%2 != 0 {
		return errArity(commandName(args))
	}
	*o = op.HSet{Key: args[1], Pairs: args[2:]}
	return nil
}

func parseHSetNX(o *op.HSet, args [][]byte) error {
	*o = op.HSet{Key: args[1], Pairs: args[2:], OnlyNew: true}
	return nil
}

func replyHSet(c *conn, o *op.HSet) { c.out.Int(o.Added) }

func parseHDel(o *op.HDel, args [][]byte) error {
	*o = op.HDel{Key: args[1], Fields: args[2:]}
	return nil
}

func parseHIncr(o *op.HIncr, args [][]byte) error {
	by, err := parseInt(args[3])
	*o = op.HIncr{Key: args[1], Field: args[2], By: by}
	return err
}

func parseHIncrFloat(o *op.HIncrFloat, args [][]byte) error {
	by, ok := number.ParseFloat(args[3])
	switch {
	case !ok:
		return errNotFloat
	case math.IsInf(by, 0):
		return errInfiniteIncrement
	}
	*o = op.HIncrFloat{Key: args[1], Field: args[2], By: by}
	return nil
}

func hget(c *conn, h *hash.Table, fields [][]byte) {
	if value, ok := h.Get(fields[0]); ok {
		c.out.Bulk(value)
	} else {
		c.out.Null()
	}
}

func hmget(c *conn, h *hash.Table, fields [][]byte) {
	c.out.Array(len(fields))
	// One long value, named many times, must not fill the memory.
	for ; len(fields) > 0 && !c.cutOff(); fields = fields[1:] {
		hget(c, h, fields)
	}
}

func hstrlen(c *conn, h *hash.Table, fields [][]byte) {
	value, _ := h.Get(fields[0])
	c.out.Int(len(value))
}

// tableHas writes for each name whether t has it.
func tableHas(c *conn, t *hash.Table, names [][]byte) {
	for _, name := range names {
		_, ok := t.Get(name)
		c.out.Bool(ok)
	}
}

func tableLen(c *conn, t *hash.Table, _ [][]byte) { c.out.Int(t.Len()) }

func hgetall(c *conn, h *hash.Table, _ [][]byte) {
	c.out.Map(h.Len())
	for entry := range h.All {
		c.out.Bulk(entry.Name)
		c.out.Bulk(entry.Value)
	}
}

func hkeys(c *conn, h *hash.Table, _ [][]byte) {
	c.out.Array(h.Len())
	for entry := range h.All {
		c.out.Bulk(entry.Name)
	}
}

func hvals(c *conn, h *hash.Table, _ [][]byte) {
	c.out.Array(h.Len())
	for entry := range h.All {
		c.out.Bulk(entry.Value)
	}
}
