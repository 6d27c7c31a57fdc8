package command

import (
	"math"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

const errDecrementOverflow = Error("ERR decrement would overflow")

var stringCommands = []Command{
	{Name: "set", Arity: -3, Flags: Fast | Grows, ACL: acl.Slow, Keys: writtenKey("get"), write: writes(parseSet, replySet),
		Syntax:  "key value [NX|XX] [GET] [EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-milliseconds|KEEPTTL]",
		Summary: "Makes a key hold a string, whatever it held."},
	{Name: "setnx", Arity: 3, Flags: Fast | Grows, Keys: oneKey(Written), write: writes(parseSetNX, func(c *Context, o *op.Set) { c.Out.Bool(o.Applied) }),
		Syntax: "key value", Summary: "Makes a key that does not exist hold a string."},
	{Name: "setex", Arity: 4, Flags: Fast | Grows, ACL: acl.Slow, Keys: oneKey(Written), write: writes(inSeconds.parseSetEx, replySet),
		Syntax: "key seconds value", Summary: "Sets a string that expires in some seconds."},
	{Name: "psetex", Arity: 4, Flags: Fast | Grows, ACL: acl.Slow, Keys: oneKey(Written), write: writes(inMillis.parseSetEx, replySet),
		Syntax: "key milliseconds value", Summary: "Sets a string that expires in some milliseconds."},
	{Name: "mset", Arity: -3, Flags: Grows, Keys: []KeySpec{{first: 1, last: -1, step: 2, access: Written}}, write: writes(parseMSet, replyOK[op.MSet]),
		Syntax: "<key value>...", Summary: "Sets several strings at once."},
	{Name: "get", Arity: 2, Flags: Fast, Keys: oneKey(Read), read: getString,
		Syntax: "key", Summary: "Returns a string."},
	{Name: "mget", Arity: -2, Flags: Fast, Keys: AllKeys(Read), read: mget,
		Syntax: "key...", Summary: "Returns several strings."},
	{Name: "getdel", Arity: 2, Flags: Fast, Keys: oneKey(Read | Written), write: writes(parseGetDel, replyGetDel),
		Syntax: "key", Summary: "Returns a string and deletes it."},
	{Name: "getset", Arity: 3, Flags: Fast | Grows, Keys: oneKey(Read | Written), write: writes(parseGetSet, replySet),
		Syntax: "key value", Summary: "Sets a string, and returns the one before."},
	{Name: "getex", Arity: -2, Flags: Fast, Keys: oneKey(Read | Written), write: writes(parseGetEx, replyGetEx),
		Syntax:  "key [EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-milliseconds|PERSIST]",
		Summary: "Returns a string, and sets or removes its expiry."},
	{Name: "strlen", Arity: 2, Flags: Fast, Keys: oneKey(Inspected), read: stringLength,
		Syntax: "key", Summary: "Returns the length of a string."},
	{Name: "incr", Arity: 2, Flags: Fast | Grows, Keys: oneKey(Read | Written), write: increments(+1),
		Syntax: "key", Summary: "Adds 1 to an integer."},
	{Name: "decr", Arity: 2, Flags: Fast | Grows, Keys: oneKey(Read | Written), write: increments(-1),
		Syntax: "key", Summary: "Subtracts 1 from an integer."},
	{Name: "incrby", Arity: 3, Flags: Fast | Grows, Keys: oneKey(Read | Written), write: increments(+1),
		Syntax: "key increment", Summary: "Adds to an integer."},
	{Name: "decrby", Arity: 3, Flags: Fast | Grows, Keys: oneKey(Read | Written), write: increments(-1),
		Syntax: "key decrement", Summary: "Subtracts from an integer."},
}

func parseSet(o *op.Set, args [][]byte) (err error) {
	*o = op.Set{Key: args[1], Value: args[2]}
	var form timeForm // of when, if an expiry was given
	var when []byte
	for rest := args[3:]; len(rest) > 0; rest = rest[1:] {
		arg := rest[0]
		switch timed := form != (timeForm{}); {
		case Is(arg, "nx") && !o.OnlyExisting:
			o.OnlyNew = true
		case Is(arg, "xx") && !o.OnlyNew:
			o.OnlyExisting = true
		case Is(arg, "get"):
			o.Get = true
		case Is(arg, "keepttl") && !timed:
			o.KeepExpiry = true
		case len(rest) > 1 && !o.KeepExpiry && form.choose(arg):
			when, rest = rest[1], rest[1:]
		default:
			return ErrSyntax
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

func parseGetSet(o *op.Set, args [][]byte) error {
	*o = op.Set{Key: args[1], Value: args[2], Get: true}
	return nil
}

func (f timeForm) parseSetEx(o *op.Set, args [][]byte) error {
	expiry, err := f.parse(args, args[2], 1)
	*o = op.Set{Key: args[1], Value: args[3], Expiry: expiry}
	return err
}

func replySet(c *Context, o *op.Set) {
	switch {
	case o.Get:
		c.stringOrNull(o.Old, o.Existed)
		o.Old = "" // o is pooled
	case o.Applied:
		c.Out.OK()
	default:
		c.Out.Null()
	}
}

func (c *Context) stringOrNull(s state.String, exists bool) {
	if exists {
		c.Out.BulkString(string(s))
	} else {
		c.Out.Null()
	}
}

func parseMSet(o *op.MSet, args [][]byte) error {
	if len(args)%2 == 0 {
		return ArityError("mset")
	}
	o.Pairs = args[1:]
	return nil
}

func getString(c *Context, space *state.Space, args [][]byte) error {
	key := space.Find(args[1])
	s, err := state.As[state.String](key.Value())
	c.stringOrNull(s, key.Exists())
	return err
}

func stringLength(c *Context, space *state.Space, args [][]byte) error {
	s, err := state.Read[state.String](space, args[1])
	c.Out.Int(len(s))
	return err
}

func mget(c *Context, space *state.Space, args [][]byte) error {
	c.Out.Array(len(args) - 1)
	// One long value, named many times, must not fill the memory.
	for names := args[1:]; len(names) > 0 && !c.full(); names = names[1:] {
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

func replyGetDel(c *Context, o *op.GetDel) {
	c.stringOrNull(o.Old, o.Existed)
	o.Old = "" // o is pooled
}

// A getEx is a GETEX whose time may be bad. Redis says so only if the key holds a
// string, so such a command runs as a plain read.
type getEx struct {
	op.GetEx
	badTime error
}

func parseGetEx(o *getEx, args [][]byte) error {
	*o = getEx{GetEx: op.GetEx{Key: args[1], KeepExpiry: len(args) == 2}}
	var form timeForm // of when, if an expiry was given
	var when []byte
	persist := false
	for rest := args[2:]; len(rest) > 0; rest = rest[1:] {
		switch {
		case Is(rest[0], "persist") && form == timeForm{}:
			persist = true
		case len(rest) > 1 && !persist && form.choose(rest[0]):
			when, rest = rest[1], rest[1:]
		default:
			return ErrSyntax
		}
	}
	if form != (timeForm{}) {
		o.Expiry, o.badTime = form.parse(args, when, 1)
		o.KeepExpiry = o.badTime != nil
	}
	return nil
}

func replyGetEx(c *Context, o *getEx) {
	if o.Existed && o.badTime != nil {
		c.Out.Error(ErrorText(o.badTime))
	} else {
		c.stringOrNull(o.Value, o.Existed)
	}
	o.Value = "" // o is pooled
}

// increments declares a command that adds its argument, or 1, with a sign.
func increments(sign int64) *writer {
	parse := func(o *op.Incr, args [][]byte) (err error) {
		by := int64(1)
		if len(args) > 2 {
			by, err = ParseInt(args[2])
		}
		if by == math.MinInt64 && sign < 0 {
			return errDecrementOverflow
		}
		*o = op.Incr{Key: args[1], By: sign * by}
		return err
	}
	return writes(parse, func(c *Context, o *op.Incr) { c.Out.Int64(o.Sum) })
}
