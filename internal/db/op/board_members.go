package op

import (
	"bytes"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A MemberEdit is what EditMembers does.
type MemberEdit uint8

// LB.DEL, LB.HIDE, LB.SHOW, LB.JOIN and LB.LEAVE.
const (
	DeleteRows MemberEdit = iota
	Hide
	Show
	Join
	Leave
)

// EditMembers does the same to several members of a board.
type EditMembers struct {
	Key     []byte
	Edit    MemberEdit
	Team    []byte // of Join
	Members [][]byte

	Count int // of the members for which it was a change
}

// Kind implements Op.
func (*EditMembers) Kind() Kind { return KindEditMembers }

// Code implements Op.
func (o *EditMembers) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	wire.Enum(c, &o.Edit, Leave)
	if o.Edit == Join {
		c.Bytes(&o.Team)
	}
	codeNames(c, &o.Members)
}

// Apply implements Op.
func (o *EditMembers) Apply(space *state.Space) error {
	o.Count = 0
	key := space.Find(o.Key)
	b, err := key.EditOrNewBoard()
	if err != nil {
		return err
	}
	switch o.Edit {
	case DeleteRows:
		if space.Level() >= wire.Level2 {
			err = b.CheckDelete(o.Members)
		}
		if err == nil {
			o.Count = b.Delete(o.Members)
		}
	case Hide, Show:
		o.Count, err = b.SetHidden(o.Members, o.Edit == Hide)
	case Join:
		o.Count, err = b.Join(o.Team, o.Members)
	case Leave:
		o.Count, err = b.Leave(o.Members)
	}
	// What only takes something away creates no board.
	if err == nil && (key.Exists() || o.Edit == Hide || o.Edit == Join) {
		key.Wrote(b, o.Count > 0)
	}
	return err
}

// Erase is LB.ERASE.
type Erase struct {
	Member   []byte
	HasAlias bool
	Alias    []byte
	Prefix   []byte // of the keys of the boards

	Boards int // that knew the member
}

const tagPrefix = 1

// Kind implements Op.
func (*Erase) Kind() Kind { return KindErase }

// Code implements Op.
func (o *Erase) Code(c *wire.Codec) {
	c.Bytes(&o.Member)
	c.Bool(&o.HasAlias)
	if o.HasAlias {
		c.Bytes(&o.Alias)
	}
	if c.Option(tagPrefix, len(o.Prefix) > 0) {
		c.Bytes(&o.Prefix)
	}
}

// Apply implements Op.
func (o *Erase) Apply(space *state.Space) error {
	o.Boards = 0
	var alias []byte
	if o.HasAlias {
		if err := board.CheckName("an alias", o.Alias); err != nil {
			return err
		}
		alias = o.Alias
	}
	var affected [][]byte
	knew := 0
	for key := range space.BoardsFrom(string(o.Prefix)) {
		if !bytes.HasPrefix(key.Name(), o.Prefix) {
			break
		}
		b := key.Value().(*board.Board)
		knows := b.Knows(o.Member)
		if knows && o.HasAlias && b.Knows(alias) {
			return fault.New(fault.ErrConflict, "board "+fault.Quote(key.Name())+" already knows the alias "+fault.Quote(alias))
		}
		if knows {
			knew++
		}
		if knows || b.Remembers(o.Member) {
			affected = append(affected, key.Name())
		}
	}
	for _, name := range affected {
		key := space.Find(name) // only now, since Wrote may delete a key
		b := key.Edit().(*board.Board)
		key.Wrote(b, b.Erase(o.Member, alias, space.Now()))
		key.Schedule(b)
	}
	o.Boards = knew
	return nil
}
