package op

import (
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// RestoreBoard is LB.RESTORE. The dump is in a hash, whose fields 0, 1, 2 and so
// on are its pieces, so that a board of any size travels in small commands and
// small records. The board takes the place of the hash.
type RestoreBoard struct {
	Key, Hash []byte
	Expiry    Expiry
	Replace   bool
}

// Kind implements Op.
func (*RestoreBoard) Kind() Kind { return KindRestoreBoard }

// Code implements Op.
func (o *RestoreBoard) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	c.Bytes(&o.Hash)
	o.Expiry.code(c)
	c.Bool(&o.Replace)
}

// Rows implements Heavy. The board is built in place and not by a state.Job, which
// must know beforehand when its value first ends a period.
func (o *RestoreBoard) Rows(space *state.Space) int { return rowsIn(space, o.Hash) }

// Apply implements Op.
func (o *RestoreBoard) Apply(space *state.Space) error {
	key := space.Find(o.Key)
	if key.Exists() && !o.Replace {
		return fault.New(fault.ErrConflict, "key "+fault.Quote(o.Key)+" exists: add REPLACE to replace it")
	}
	pieces, err := o.pieces(space)
	if err != nil {
		return err
	}
	b, err := space.LoadDump(pieces)
	if err != nil {
		return err
	}
	spent := space.Find(o.Hash)
	spent.Delete()
	key = space.Find(o.Key) // the deletion may have moved it
	key.Replace(b, o.Expiry.at(space))
	return nil
}

func (o *RestoreBoard) pieces(space *state.Space) ([][]byte, error) {
	h, err := state.Read[*hash.Hash](space, o.Hash)
	if err != nil {
		return nil, err
	}
	if h == nil {
		return nil, fault.Invalid("there is no hash " + fault.Quote(o.Hash) + " with the pieces of a dump")
	}
	pieces := make([][]byte, h.Len())
	for i := range pieces {
		piece, ok := h.Get([]byte(strconv.Itoa(i)))
		if !ok {
			return nil, fault.Invalid("the hash " + fault.Quote(o.Hash) + " lacks piece " + strconv.Itoa(i) + ": its fields must count from 0")
		}
		pieces[i] = piece
	}
	return pieces, nil
}

// dumpedMemory is state.DumpedMemory for the dump in the hash.
func (o *RestoreBoard) dumpedMemory(space *state.Space) (size int64, ok bool) {
	h, _ := state.Read[*hash.Hash](space, o.Hash) // Apply reports the error
	if h == nil {
		return 0, false
	}
	first, _ := h.Get([]byte("0"))
	return state.DumpedMemory(first)
}
