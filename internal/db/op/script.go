package op

import (
	"errors"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// KindScript is the kind of a Script.
const KindScript Kind = 70

// Script is EVAL and EVALSHA. It holds all that the script may depend on, beside the
// state. A script that fails keeps what it has written, so that is a result and no error.
type Script struct {
	Source     []byte
	Keys, Args [][]byte
	Rules      string // of the caller, as package acl encodes them
	Seed       uint64
	// If Limited, the script may add memory only while State.ScriptBytes stays within Ceiling.
	Limited bool
	Ceiling int64

	Failed bool
}

// RunScript applies a Script. The interpreter's package sets it, so that a program
// that reads no log and serves no client need not link one.
var RunScript = func(*Script, *state.Space) error { return errors.New("this program cannot run scripts") }

// A Limitable is an Op of which only Apply can tell how much memory it adds. It is
// given a limit before it is logged.
type Limitable interface {
	// Limit sets the value that State.ScriptBytes may reach.
	Limit(ceiling int64)
}

// Limit implements Limitable.
func (o *Script) Limit(ceiling int64) { o.Limited, o.Ceiling = true, ceiling }

// Kind implements Op.
func (*Script) Kind() Kind { return KindScript }

// Code implements Op.
func (o *Script) Code(c *wire.Codec) {
	const tagCeiling = 1
	c.Bytes(&o.Source)
	codeNames(c, &o.Keys)
	codeNames(c, &o.Args)
	c.String(&o.Rules)
	wire.Int(c, &o.Seed)
	o.Limited = c.Option(tagCeiling, o.Limited)
	if o.Limited {
		wire.Int(c, &o.Ceiling)
	}
}

// Apply implements Op.
func (o *Script) Apply(space *state.Space) error { return RunScript(o, space) }

// Summary implements Op. A script may use keys that it was not given.
func (*Script) Summary() Summary { return summary("EVAL") }

// The outcome of each of a script's writes is in the checksum too.
func (o *Script) result() int64 { return bit(o.Failed) }
