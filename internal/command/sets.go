package command

import (
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
)

var setCommands = []Command{
	{Name: "sadd", Arity: -3, Flags: Fast | Grows, Keys: oneKey(Written), write: writes(parseSAdd, func(c *Context, o *op.SAdd) { c.Out.Int(o.Added) }),
		Syntax: "key member...", Summary: "Adds members to a set."},
	{Name: "srem", Arity: -3, Flags: Fast, Keys: oneKey(Written), write: writes(parseSRem, func(c *Context, o *op.SRem) { c.Out.Int(o.Removed) }),
		Syntax: "key member...", Summary: "Removes members from a set."},
	{Name: "smembers", Arity: 2, Keys: oneKey(Read), read: readsTable(readSet, smembers),
		Syntax: "key", Summary: "Returns all members of a set."},
	{Name: "sismember", Arity: 3, Flags: Fast, Keys: oneKey(Inspected), read: readsTable(readSet, tableHas),
		Syntax: "key member", Summary: "Tells whether a set has a member."},
	{Name: "smismember", Arity: -3, Flags: Fast, Keys: oneKey(Read), read: readsTable(readSet, smismember),
		Syntax: "key member...", Summary: "Tells for each member whether a set has it."},
	{Name: "scard", Arity: 2, Flags: Fast, Keys: oneKey(Inspected), read: readsTable(readSet, tableLen),
		Syntax: "key", Summary: "Counts the members of a set."},
	{Name: "sscan", Arity: -3, Keys: oneKey(Read), read: sscan,
		Syntax: "key " + scanSyntax, Summary: "Walks the members of a set, a few in each call."},
}

func readSet(space *state.Space, name []byte) (*hash.Table, error) {
	set, err := state.Read[*hash.Set](space, name)
	if set == nil {
		return &noEntries, err
	}
	return &set.Table, nil
}

func parseSAdd(o *op.SAdd, args [][]byte) error {
	*o = op.SAdd{Key: args[1], Members: args[2:]}
	return nil
}

func parseSRem(o *op.SRem, args [][]byte) error {
	*o = op.SRem{Key: args[1], Members: args[2:]}
	return nil
}

func smembers(c *Context, set *hash.Table, _ [][]byte) {
	c.Out.Set(set.Len())
	for entry := range c.tableEntries(set) {
		c.Out.Bulk(entry.Name)
	}
}

func smismember(c *Context, set *hash.Table, members [][]byte) {
	c.Out.Array(len(members))
	tableHas(c, set, members)
}
