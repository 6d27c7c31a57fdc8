package server

import (
	"math"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

const errDecrementOverflow = replyError("ERR decrement would overflow")

var stringCommands = []command{
	{name: "set", arity: -3, flags: fast | grows, keys: oneKey, write: writes(parseSet, replySet),
		syntax:  "key value [NX|XX] [GET] [EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-milliseconds|KEEPTTL]",
		summary: "Makes a key hold a string, whatever it held."},
	{name: "setnx", arity: 3, flags: fast | grows, keys: oneKey, write: writes(parseSetNX, func(c *conn, o *op.Set) { c.out.Bool(o.Applied) }),
		syntax: "key value", summary: "Makes a key that does not exist hold a string."},
	{name: "setex", arity: 4, flags: fast | grows, keys: oneKey, write: writes(inSeconds.parseSetEx, replySet),
		syntax: "key seconds value", summary: "Sets a string that expires in some seconds."},
	{name: "psetex", arity: 4, flags: fast | grows, keys: oneKey, write: writes(inMillis.parseSetEx, replySet),
		syntax: "key milliseconds value", summary: "Sets a string that expires in some milliseconds."},
	{name: "mset", arity: -3, flags: grows, keys: keyRange{first: 1, last: -1, step: 2}, write: writes(parseMSet, replyOK[op.MSet]),
		syntax: "<key value>...", summary: "Sets several strings at once."},
	{name: "get", arity: 2, flags: fast, keys: oneKey, read: getString,
		syntax: "key", summary: "Returns a string."},
	{name: "mget", arity: -2, flags: fast, keys: allKeys, read: mget,
		syntax: "key...", summary: "Returns several strings."},
	{name: "getdel", arity: 2, flags: fast, keys: oneKey, write: writes(parseGetDel, replyGetDel),
		syntax: "key", summary: "Returns a string and deletes it."},
	{name: "incr", arity: 2, flags: fast | grows, keys: oneKey, write: increments(+1),
		syntax: "key", summary: "Adds 1 to an integer."},
	{name: "decr", arity: 2, flags: fast | grows, keys: oneKey, write: increments(-1),
		syntax: "key", summary: "Subtracts 1 from an integer."},
	{name: "incrby", arity: 3, flags: fast | grows, keys: oneKey, write: increments(+1),
		syntax: "key increment", summary: "Adds to an integer."},
	{name: "decrby", arity: 3, flags: fast | grows, keys: oneKey, write: increments(-1),
		syntax: "key decrement", summary: "Subtracts from an integer."},
}

func parseSet(o *op.Set, args [][]byte) (err error) {
	*o = op.Set{Key: args[1], Value: args[2]}
	var form timeForm // of when, if an expiry was given
	var when []byte
	for rest := args[3:]; len(rest) > 0; rest = rest[1:] {
		arg := rest[0]
		i := slices.IndexFunc(timeForms, func(f timeForm) bool { return is(arg, f.keyword) })
		switch timed := form != (timeForm{}); {
		case is(arg, "nx") && !o.OnlyExisting:
			o.OnlyNew = true
		case is(arg, "xx") && !o.OnlyNew:
			o.OnlyExisting = true
		case is(arg, "get"):
			o.Get = true
		case is(arg, "keepttl") && !timed:
			o.KeepExpiry = true
		case i >= 0 && len(rest) > 1 && !o.KeepExpiry && (!timed || form == timeForms[i]):
			form, when, rest = timeForms[i], rest[1], rest[1:]
		default:
			return errSyntax
		}
	}
	if form != (timeForm{}) {
		o.Expiry, err = form.parse(args, when, 1)
	}
	return err
}

func parseSetNX(o *op.Set, args [][]byte) error {
	*o = op.Set{Key: args[1], Value: args[2], OnlyNew: true}
	return nil
}

func (f timeForm) parseSetEx(o *op.Set, args [][]byte) error {
	expiry, err := f.parse(args, args[2], 1)
	*o = op.Set{Key: args[1], Value: args[3], Expiry: expiry}
	return err
}

func replySet(c *conn, o *op.Set) {
	switch {
	case o.Get:
		c.stringOrNull(o.Old, o.Existed)
		o.Old = "" // o is pooled
	case o.Applied:
		c.out.OK()
	default:
		c.out.Null()
	}
}

func (c *conn) stringOrNull(s state.String, exists bool) {
	if exists {
		c.out.BulkString(string(s))
	} else {
		c.out.Null()
	}
}

func parseMSet(o *op.MSet, args [][]byte) error {
	if len(args)%2 == 0 {
		return errArity("mset")
	}
	o.Pairs = args[1:]
	return nil
}

func getString(c *conn, space *state.Space, args [][]byte) error {
	key := space.Find(args[1])
	s, err := state.As[state.String](key.Value())
	c.stringOrNull(s, key.Exists())
	return err
}

func mget(c *conn, space *state.Space, args [][]byte) error {
	c.out.Array(len(args) - 1)
	// One long value, named many times, must not fill the memory.
	for names := args[1:]; len(names) > 0 && !c.cutOff(); names = names[1:] {
		key := space.Find(names[0])
		s, ok := key.Value().(state.String)
		c.stringOrNull(s, ok)
	}
	return nil
}

func parseGetDel(o *op.GetDel, args [][]byte) error {
	o.Key = args[1]
	return nil
}

func replyGetDel(c *conn, o *op.GetDel) {
	c.stringOrNull(o.Old, o.Existed)
	o.Old = "" // o is pooled
}

// increments declares a command that adds its argument, or 1, with a sign.
func increments(sign int64) *writer {
	parse := func(o *op.Incr, args [][]byte) (err error) {
		by := int64(1)
		if len(args) > 2 {
			by, err = parseInt(args[2])
		}
		if by == math.MinInt64 && sign < 0 {
			return errDecrementOverflow
		}
		*o = op.Incr{Key: args[1], By: sign * by}
		return err
	}
	return writes(parse, func(c *conn, o *op.Incr) { c.out.Int64(o.Sum) })
}
