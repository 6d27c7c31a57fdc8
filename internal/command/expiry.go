package server

import (
	"math"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

const (
	errExpireNX   = replyError("ERR NX and XX, GT or LT options at the same time are not compatible")
	errExpireGTLT = replyError("ERR GT and LT options at the same time are not compatible")
)

const expireSyntax = " [NX|XX|GT|LT]"

var expiryCommands = []command{
	{name: "expire", arity: -3, flags: fast, keys: oneKey, write: writes(inSeconds.parseExpire, replyExpire),
		syntax: "key seconds" + expireSyntax, summary: "Makes a key expire in some seconds."},
	{name: "pexpire", arity: -3, flags: fast, keys: oneKey, write: writes(inMillis.parseExpire, replyExpire),
		syntax: "key milliseconds" + expireSyntax, summary: "Makes a key expire in some milliseconds."},
	{name: "expireat", arity: -3, flags: fast, keys: oneKey, write: writes(atSeconds.parseExpire, replyExpire),
		syntax: "key unix-seconds" + expireSyntax, summary: "Makes a key expire at a Unix time."},
	{name: "pexpireat", arity: -3, flags: fast, keys: oneKey, write: writes(atMillis.parseExpire, replyExpire),
		syntax: "key unix-milliseconds" + expireSyntax, summary: "Makes a key expire at a Unix time in milliseconds."},
	{name: "persist", arity: 2, flags: fast, keys: oneKey, write: writes(parsePersist, replyExpire),
		syntax: "key", summary: "Removes a key's expiry."},
	{name: "ttl", arity: 2, flags: fast, keys: oneKey, read: inSeconds.read,
		syntax: "key", summary: "Returns the seconds until a key expires."},
	{name: "pttl", arity: 2, flags: fast, keys: oneKey, read: inMillis.read,
		syntax: "key", summary: "Returns the milliseconds until a key expires."},
	{name: "expiretime", arity: 2, flags: fast, keys: oneKey, read: atSeconds.read,
		syntax: "key", summary: "Returns the Unix time at which a key expires."},
	{name: "pexpiretime", arity: 2, flags: fast, keys: oneKey, read: atMillis.read,
		syntax: "key", summary: "Returns the Unix time in milliseconds at which a key expires."},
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

// parse reads arg, one of args, as a time of at least least.
func (f timeForm) parse(args [][]byte, arg []byte, least int64) (op.Expiry, error) {
	n, err := parseInt(arg)
	if err != nil {
		return op.Expiry{}, err
	}
	most := int64(math.MaxInt64)
	if f.base == op.FromNow {
		most -= period.MaxTime // so that it fits whenever now is
	}
	if n < max(least, math.MinInt64/f.unit) || n > most/f.unit {
		return op.Expiry{}, replyError("ERR invalid expire time in '" + commandName(args) + "' command")
	}
	return op.Expiry{Base: f.base, Millis: n * f.unit}, nil
}

func (f timeForm) parseExpire(o *op.Expire, args [][]byte) (err error) {
	*o = op.Expire{Key: args[1]}
	for _, arg := range args[3:] {
		switch {
		case is(arg, "nx"):
			o.If |= op.IfPersistent
		case is(arg, "xx"):
			o.If |= op.IfExpiring
		case is(arg, "gt"):
			o.If |= op.IfLater
		case is(arg, "lt"):
			o.If |= op.IfSooner
		default:
			return replyError("ERR Unsupported option " + string(excerpt(arg, quotedBytes)))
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

func replyExpire(c *conn, o *op.Expire) { c.out.Bool(o.Applied) }

// read is TTL and its kin, which round to the nearest unit.
func (f timeForm) read(c *conn, space *state.Space, args [][]byte) error {
	key := space.Find(args[1])
	switch at := key.Expiry(); {
	case !key.Exists():
		c.out.Int(-2)
	case at == state.Never:
		c.out.Int(-1)
	default:
		if f.base == op.FromNow {
			// The batch has the present time; the space's moves only with writes.
			at = max(0, at-max(c.batch.Time, space.Now()))
		}
		c.out.Int64(at/f.unit + at%f.unit*2/f.unit)
	}
	return nil
}
