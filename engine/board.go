package engine

import (
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// A Board is a handle on the board under a key. It reads as its default
// [View]: the members, in the open period of the first kind.
type Board struct{ View }

// Board returns a handle on the board under a key. If there is none when the
// handle is used, and no [Template] for the key, the error is [ErrNoBoard].
func (db *DB) Board(key string) *Board { return &Board{View{handle: handle{db: db, key: borrow(key)}}} }

// CreateBoard creates a board. If one with a definition that means the same is
// there, it changes nothing, so a program may call it at every start.
func (db *DB) CreateBoard(key string, def Definition) (*Board, error) {
	return db.create(key, &def, false)
}

// AdoptBoard is like [DB.CreateBoard], but if the key holds a sorted set, it
// turns that into the board, with the scores in the field of the first term.
func (db *DB) AdoptBoard(key string, def Definition) (*Board, error) {
	return db.create(key, &def, true)
}

func (db *DB) create(key string, def *Definition, adopt bool) (*Board, error) {
	o, err := def.operation(key, adopt)
	if err == nil {
		err = db.write(o)
	}
	if err != nil {
		return nil, err
	}
	return db.Board(key), nil
}

// operation returns the operation that creates a board with the definition d.
func (d *Definition) operation(key string, adopt bool) (*op.CreateBoard, error) {
	built, err := d.build()
	if err != nil {
		return nil, err
	}
	o := &op.CreateBoard{Key: borrow(key), Definition: built, Adopt: adopt}
	return o, o.LoadZone()
}

func (b *Board) edit(edit op.MemberEdit, team string, members []string) (int, error) {
	o := op.EditMembers{Key: b.key, Edit: edit, Team: borrow(team), Members: borrowAll(members)}
	err := b.write(&o)
	return o.Count, err
}

// Delete deletes members' rows from the open periods, and returns how many of
// the members had one.
func (b *Board) Delete(members ...string) (int, error) { return b.edit(op.DeleteRows, "", members) }

// Hide takes members out of the ranking, in every period that is not final. Their
// rows stay, and still take writes. It returns how many were not hidden before.
func (b *Board) Hide(members ...string) (int, error) { return b.edit(op.Hide, "", members) }

// Show undoes [Board.Hide], and returns how many of the members were hidden.
func (b *Board) Show(members ...string) (int, error) { return b.edit(op.Show, "", members) }

// Join makes team the members' team, which earns what they earn from now on.
// It returns how many had another team, or none.
func (b *Board) Join(team string, members ...string) (int, error) {
	return b.edit(op.Join, team, members)
}

// Leave takes members out of their teams, and returns how many had one.
func (b *Board) Leave(members ...string) (int, error) { return b.edit(op.Leave, "", members) }

// Info describes a board.
type Info struct {
	// Definition has every field in Fields, in the rows' order. Given to
	// [DB.CreateBoard], it makes the same board.
	Definition Definition
	Rows       int // in the default view
	Hidden     int // members
	Memory     int // bytes
}

// Info describes the board.
func (b *Board) Info() (info Info, err error) {
	err = b.readBoard(func(stored *board.Board) error {
		info = Info{definitionOf(stored.Definition()), stored.Len(), stored.Hidden(), stored.Memory()}
		return nil
	})
	return info, err
}
