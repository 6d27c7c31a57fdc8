package command

import (
	"iter"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
)

const errInfiniteIncrement = Error("ERR value is NaN or Infinity")

var hashCommands = []Command{
	{Name: "hset", Arity: -4, Flags: Fast | Grows, Keys: oneKey(Written), write: writes(parseHSet, replyHSet),
		Syntax: "key <field value>...", Summary: "Sets fields of a hash."},
	{Name: "hmset", Arity: -4, Flags: Fast | Grows, Keys: oneKey(Written), write: writes(parseHSet, replyOK[op.HSet]),
		Syntax: "key <field value>...", Summary: "Sets fields of a hash, and replies OK."},
	{Name: "hsetnx", Arity: 4, Flags: Fast | Grows, Keys: oneKey(Written), write: writes(parseHSetNX, replyHSet),
		Syntax: "key field value", Summary: "Sets a field that a hash does not have yet."},
	{Name: "hdel", Arity: -3, Flags: Fast, Keys: oneKey(Written), write: writes(parseHDel, func(c *Context, o *op.HDel) { c.Out.Int(o.Removed) }),
		Syntax: "key field...", Summary: "Removes fields from a hash."},
	{Name: "hincrby", Arity: 4, Flags: Fast | Grows, Keys: oneKey(Read | Written), write: writes(parseHIncr, func(c *Context, o *op.HIncr) { c.Out.Int64(o.Sum) }),
		Syntax: "key field increment", Summary: "Adds an integer to a field."},
	{Name: "hincrbyfloat", Arity: 4, Flags: Fast | Grows, Keys: oneKey(Read | Written), write: writes(parseHIncrFloat, func(c *Context, o *op.HIncrFloat) { c.Out.Bulk(o.Sum) }),
		Syntax: "key field increment", Summary: "Adds a float to a field."},
	{Name: "hget", Arity: 3, Flags: Fast, Keys: oneKey(Read), read: readsTable(readHash, hget),
		Syntax: "key field", Summary: "Returns a field's value."},
	{Name: "hmget", Arity: -3, Flags: Fast, Keys: oneKey(Read), read: readsTable(readHash, hmget),
		Syntax: "key field...", Summary: "Returns the values of several fields."},
	{Name: "hexists", Arity: 3, Flags: Fast, Keys: oneKey(Inspected), read: readsTable(readHash, tableHas),
		Syntax: "key field", Summary: "Tells whether a hash has a field."},
	{Name: "hstrlen", Arity: 3, Flags: Fast, Keys: oneKey(Inspected), read: readsTable(readHash, hstrlen),
		Syntax: "key field", Summary: "Returns the length of a field's value."},
	{Name: "hlen", Arity: 2, Flags: Fast, Keys: oneKey(Inspected), read: readsTable(readHash, tableLen),
		Syntax: "key", Summary: "Counts the fields of a hash."},
	{Name: "hgetall", Arity: 2, Keys: oneKey(Read), read: readsTable(readHash, hgetall),
		Syntax: "key", Summary: "Returns all fields of a hash, with their values."},
	{Name: "hkeys", Arity: 2, Keys: oneKey(Read), read: readsTable(readHash, hkeys),
		Syntax: "key", Summary: "Returns all fields of a hash."},
	{Name: "hvals", Arity: 2, Keys: oneKey(Read), read: readsTable(readHash, hvals),
		Syntax: "key", Summary: "Returns all values of a hash."},
	{Name: "hrandfield", Arity: -2, Keys: oneKey(Read), read: hrandfield,
		Syntax: "key [count [WITHVALUES]]", Summary: "Returns fields at random."},
	{Name: "hscan", Arity: -3, Keys: oneKey(Read), read: hscan,
		Syntax: "key " + scanSyntax + " [NOVALUES]", Summary: "Walks the fields of a hash, a few in each call."},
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
func readsTable(read func(*state.Space, []byte) (*hash.Table, error), reply func(*Context, *hash.Table, [][]byte)) readFunc {
	return func(c *Context, space *state.Space, args [][]byte) error {
		t, err := read(space, args[1])
		if err == nil {
			reply(c, t, args[2:])
		}
		return err
	}
}

func parseHSet(o *op.HSet, args [][]byte) error {
	if len(args)%2 != 0 {
		return ArityError(commandName(args))
	}
	*o = op.HSet{Key: args[1], Pairs: args[2:]}
	return nil
}

func parseHSetNX(o *op.HSet, args [][]byte) error {
	*o = op.HSet{Key: args[1], Pairs: args[2:], OnlyNew: true}
	return nil
}

func replyHSet(c *Context, o *op.HSet) { c.Out.Int(o.Added) }

func parseHDel(o *op.HDel, args [][]byte) error {
	*o = op.HDel{Key: args[1], Fields: args[2:]}
	return nil
}

func parseHIncr(o *op.HIncr, args [][]byte) error {
	by, err := ParseInt(args[3])
	*o = op.HIncr{Key: args[1], Field: args[2], By: by}
	return err
}

func parseHIncrFloat(o *op.HIncrFloat, args [][]byte) error {
	switch by, ok := number.ParseLongDouble(args[3]); {
	case !ok:
		return errNotFloat
	case by.IsInf():
		return errInfiniteIncrement
	}
	rough, _ := number.ParseFloat(args[3]) // If it is too large for a float, so is the sum.
	*o = op.HIncrFloat{Key: args[1], Field: args[2], Text: args[3], By: rough}
	return nil
}

func hget(c *Context, h *hash.Table, fields [][]byte) {
	if value, ok := h.Get(fields[0]); ok {
		c.Out.Bulk(value)
	} else {
		c.Out.Null()
	}
}

func hmget(c *Context, h *hash.Table, fields [][]byte) {
	c.Out.Array(len(fields))
	// One long value, named many times, must not fill the memory.
	for ; len(fields) > 0 && !c.full(); fields = fields[1:] {
		hget(c, h, fields)
	}
}

func hstrlen(c *Context, h *hash.Table, fields [][]byte) {
	value, _ := h.Get(fields[0])
	c.Out.Int(len(value))
}

// tableHas writes for each name whether t has it.
func tableHas(c *Context, t *hash.Table, names [][]byte) {
	for _, name := range names {
		_, ok := t.Get(name)
		c.Out.Bool(ok)
	}
}

func tableLen(c *Context, t *hash.Table, _ [][]byte) { c.Out.Int(t.Len()) }

// tableEntries yields all entries of t, or fewer if the handler must return.
func (c *Context) tableEntries(t *hash.Table) iter.Seq[hash.Entry] {
	return func(yield func(hash.Entry) bool) {
		if !c.long(t.Len()) {
			t.All(func(entry hash.Entry) bool { return !c.full() && yield(entry) })
		}
	}
}

func hgetall(c *Context, h *hash.Table, _ [][]byte) {
	c.Out.Map(h.Len())
	for entry := range c.tableEntries(h) {
		c.Out.Bulk(entry.Name)
		c.Out.Bulk(entry.Value)
	}
}

func hkeys(c *Context, h *hash.Table, _ [][]byte) {
	c.Out.Array(h.Len())
	for entry := range c.tableEntries(h) {
		c.Out.Bulk(entry.Name)
	}
}

func hvals(c *Context, h *hash.Table, _ [][]byte) {
	c.Out.Array(h.Len())
	for entry := range c.tableEntries(h) {
		c.Out.Bulk(entry.Value)
	}
}
