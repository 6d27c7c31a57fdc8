package server

import (
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
)

var setCommands = []command{
	{name: "sadd", arity: -3, flags: fast | grows, keys: oneKey, write: writes(parseSAdd, func(c *conn, o *op.SAdd) { c.out.Int(o.Added) }),
		syntax: "key member...", summary: "Adds members to a set."},
	{name: "srem", arity: -3, flags: fast, keys: oneKey, write: writes(parseSRem, func(c *conn, o *op.SRem) { c.out.Int(o.Removed) }),
		syntax: "key member...", summary: "Removes members from a set."},
	{name: "smembers", arity: 2, keys: oneKey, read: readsTable(readSet, smembers),
		syntax: "key", summary: "Returns all members of a set."},
	{name: "sismember", arity: 3, flags: fast, keys: oneKey, read: readsTable(readSet, tableHas),
		syntax: "key member", summary: "Tells whether a set has a member."},
	{name: "smismember", arity: -3, flags: fast, keys: oneKey, read: readsTable(readSet, smismember),
		syntax: "key member...", summary: "Tells for each member whether a set has it."},
	{name: "scard", arity: 2, flags: fast, keys: oneKey, read: readsTable(readSet, tableLen),
		syntax: "key", summary: "Counts the members of a set."},
	{name: "sscan", arity: -3, keys: oneKey, read: sscan,
		syntax: "key " + scanSyntax, summary: "Walks the members of a set, a few in each call."},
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

func smembers(c *conn, set *hash.Table, _ [][]byte) {
	c.out.Set(set.Len())
	for entry := range set.All {
		c.out.Bulk(entry.Name)
	}
}

func smismember(c *conn, set *hash.Table, members [][]byte) {
	c.out.Array(len(members))
	tableHas(c, set, members)
}
