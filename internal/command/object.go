package command

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

var objectCommand = Command{Name: "object", Arity: -2, Summary: "Describes a key's value in Redis's terms.", Subcommands: []Command{
	objectSubcommand("encoding", "Returns the encoding that Redis gives a value of that type and size.", func(c *Context, v state.Value) error {
		c.Out.BulkString(redisEncoding(v))
		return nil
	}),
	objectSubcommand("refcount", "Returns 1: no two keys have the same value.", func(c *Context, _ state.Value) error {
		c.Out.Int(1)
		return nil
	}),
	objectSubcommand("idletime", "Returns 0: nothing is evicted, so the use of keys is not tracked.", func(c *Context, _ state.Value) error {
		c.Out.Int(0)
		return nil
	}),
	objectSubcommand("freq", "Fails, as in a Redis that does not evict by frequency.", func(*Context, state.Value) error {
		return Error("ERR An LFU maxmemory policy is not selected, access frequency not tracked. " +
			"Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust.")
	}),
}}

// objectSubcommand declares a subcommand that replies nil for a missing key.
func objectSubcommand(name, summary string, reply func(*Context, state.Value) error) Command {
	read := func(c *Context, space *state.Space, args [][]byte) error {
		key := space.Find(args[2])
		if !key.Exists() {
			c.Out.Null()
			return nil
		}
		return reply(c, key.Value())
	}
	return Command{Name: name, Arity: 3, Keys: SubcommandKey(Inspected), read: read, Syntax: "key", Summary: summary}
}

// redisEncoding goes by Redis's default thresholds, and not by how v is held here,
// which may differ between nodes.
func redisEncoding(v state.Value) string {
	packedUpTo := func(most, length int, otherwise string) string {
		if length <= most {
			return "listpack"
		}
		return otherwise
	}
	switch v := v.(type) {
	case state.String:
		return stringEncoding(v)
	case *hash.Hash:
		return packedUpTo(512, v.Len(), "hashtable")
	case *hash.Set:
		return packedUpTo(128, v.Len(), "hashtable")
	case *zset.Set:
		return packedUpTo(128, v.Len(), "skiplist")
	case *board.Board:
		if v.Definition().ZSet {
			return packedUpTo(128, v.Len(), "skiplist")
		}
	}
	return "skiplist"
}

func stringEncoding(s state.String) string {
	const longestEmbedded = 44
	if len(s) > longestEmbedded {
		return "raw"
	}
	if _, isInt := number.ParseInt([]byte(s)); isInt {
		return "int"
	}
	return "embstr"
}
