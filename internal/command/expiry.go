package command

import (
	"math"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

const (
	errExpireNX   = Error("ERR NX and XX, GT or LT options at the same time are not compatible")
	errExpireGTLT = Error("ERR GT and LT options at the same time are not compatible")
)

const expireSyntax = " [NX|XX|GT|LT]"

var expiryCommands = []Command{
	{Name: "expire", Arity: -3, Flags: Fast, Keys: oneKey(Written), write: writes(inSeconds.parseExpire, replyExpire),
		Syntax: "key seconds" + expireSyntax, Summary: "Makes a key expire in some seconds."},
	{Name: "pexpire", Arity: -3, Flags: Fast, Keys: oneKey(Written), write: writes(inMillis.parseExpire, replyExpire),
		Syntax: "key milliseconds" + expireSyntax, Summary: "Makes a key expire in some milliseconds."},
	{Name: "expireat", Arity: -3, Flags: Fast, Keys: oneKey(Written), write: writes(atSeconds.parseExpire, replyExpire),
		Syntax: "key unix-seconds" + expireSyntax, Summary: "Makes a key expire at a Unix time."},
	{Name: "pexpireat", Arity: -3, Flags: Fast, Keys: oneKey(Written), write: writes(atMillis.parseExpire, replyExpire),
		Syntax: "key unix-milliseconds" + expireSyntax, Summary: "Makes a key expire at a Unix time in milliseconds."},
	{Name: "persist", Arity: 2, Flags: Fast, Keys: oneKey(Written), write: writes(parsePersist, replyExpire),
		Syntax: "key", Summary: "Removes a key's expiry."},
	{Name: "ttl", Arity: 2, Flags: Fast, Keys: oneKey(Read), read: inSeconds.read,
		Syntax: "key", Summary: "Returns the seconds until a key expires."},
	{Name: "pttl", Arity: 2, Flags: Fast, Keys: oneKey(Read), read: inMillis.read,
		Syntax: "key", Summary: "Returns the milliseconds until a key expires."},
	{Name: "expiretime", Arity: 2, Flags: Fast, Keys: oneKey(Read), read: atSeconds.read,
		Syntax: "key", Summary: "Returns the Unix time at which a key expires."},
	{Name: "pexpiretime", Arity: 2, Flags: Fast, Keys: oneKey(Read), read: atMillis.read,
		Syntax: "key", Summary: "Returns the Unix time in milliseconds at which a key expires."},
}

// A timeForm is one of the four ways in which commands give an expiry.
type timeForm struct {
	keyword string // in SET
	base    op.Base
	unit    int64 // in milliseconds
}

var (
	inSeconds = timeForm{"ex", op.FromNow, 1000}
	inMillis  = timeForm{"px", op.FromNow, 1}
	atSeconds = timeForm{"exat", op.FromEpoch, 1000}
	atMillis  = timeForm{"pxat", op.FromEpoch, 1}
	timeForms = []timeForm{inSeconds, inMillis, atSeconds, atMillis}
)

// choose makes f the form that a keyword names. It reports false if there is no
// such form, or another has been chosen before.
func (f *timeForm) choose(keyword []byte) bool {
	for _, form := range timeForms {
		if Is(keyword, form.keyword) && (*f == timeForm{} || *f == form) {
			*f = form
			return true
		}
	}
	return false
}

// parse reads arg, one of args, as a time. A number below least is refused.
func (f timeForm) parse(args [][]byte, arg []byte, least int64) (op.Expiry, error) {
	n, err := ParseInt(arg)
	if err != nil {
		return op.Expiry{}, err
	}
	most := int64(math.MaxInt64)
	if f.base == op.FromNow {
		most -= period.MaxTime // so that it fits whenever now is
	}
	if n < max(least, math.MinInt64/f.unit) || n > most/f.unit {
		return op.Expiry{}, Error("ERR invalid expire time in '" + commandName(args) + "' command")
	}
	return op.Expiry{Base: f.base, Millis: n * f.unit}, nil
}

func (f timeForm) parseExpire(o *op.Expire, args [][]byte) (err error) {
	*o = op.Expire{Key: args[1]}
	for _, arg := range args[3:] {
		switch {
		case Is(arg, "nx"):
			o.If |= op.IfPersistent
		case Is(arg, "xx"):
			o.If |= op.IfExpiring
		case Is(arg, "gt"):
			o.If |= op.IfLater
		case Is(arg, "lt"):
			o.If |= op.IfSooner
		default:
			return Error("ERR Unsupported option " + string(Excerpt(arg)))
		}
	}
	switch {
	case o.If&op.IfPersistent != 0 && o.If != op.IfPersistent:
		return errExpireNX
	case o.If&op.IfLater != 0 && o.If&op.IfSooner != 0:
		return errExpireGTLT
	}
	o.Expiry, err = f.parse(args, args[2], math.MinInt64)
	return err
}

func parsePersist(o *op.Expire, args [][]byte) error {
	*o = op.Expire{Key: args[1], If: op.IfExpiring}
	return nil
}

func replyExpire(c *Context, o *op.Expire) { c.Out.Bool(o.Applied) }

// read is the handler of TTL, PTTL, EXPIRETIME and PEXPIRETIME, which round to the nearest unit.
func (f timeForm) read(c *Context, space *state.Space, args [][]byte) error {
	key := space.Find(args[1])
	switch at := key.Expiry(); {
	case !key.Exists():
		c.Out.Int(-2)
	case at == state.Never:
		c.Out.Int(-1)
	default:
		if f.base == op.FromNow {
			// The batch has the present time; the space's moves only with writes.
			at = max(0, at-max(c.now, space.Now()))
		}
		c.Out.Int64(at/f.unit + at%f.unit*2/f.unit)
	}
	return nil
}
