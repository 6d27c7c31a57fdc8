package web

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

const (
	maxBoards = 60
	leaders   = 3
	// maxLinkedKey is the longest key for which an address has room.
	maxLinkedKey = 4 << 10
)

// A listPage is the boards of one database, in the order of their keys.
type listPage struct {
	Boards    []card
	Next      string
	Databases []link // all that have a board, if any other does
}

type card struct {
	Name, Link, Summary string
	Leaders             []row
}

// readList starts the list at the key of the address.
func readList(db *core.DB, at address) (*listPage, error) {
	p := new(listPage)
	return p, db.Read(at.db, func(space *state.Space) error {
		p.Databases = databaseLinks(space)
		for key := range space.BoardsFrom(at.key) {
			name := key.Name()
			if len(p.Boards) == maxBoards {
				p.Next = address{db: at.db, key: string(name[:min(len(name), maxLinkedKey)])}.listLink()
				break
			}
			c, err := cardOf(space, key.Name())
			if err != nil {
				return err
			}
			p.Boards = append(p.Boards, c)
		}
		return nil
	})
}

func cardOf(space *state.Space, key []byte) (card, error) {
	var view board.View
	b, err := space.Board(key)
	if err == nil {
		err = view.Open(b, board.Query{})
	}
	if err != nil {
		return card{}, err
	}
	c := card{Name: shown(key), Summary: summaryOf(&view, "member")}
	if len(key) <= maxLinkedKey {
		c.Link = address{db: space.Index(), key: string(key)}.boardLink()
	}
	lead := columnsOf(b.Definition(), &view, false)[:1]
	for r := range view.Walk(view.Top(leaders, 0)) {
		c.Leaders = append(c.Leaders, rowOf(r, lead))
	}
	return c, nil
}

func databaseLinks(present *state.Space) []link {
	var links []link
	others := false
	for i := range state.Spaces {
		l := link{Label: fmt.Sprint("Database ", i)}
		if i == present.Index() {
			links = append(links, l)
			continue
		}
		for range present.State().Space(i).BoardsFrom("") {
			l.Link = address{db: i}.listLink()
			links, others = append(links, l), true
			break
		}
	}
	if !others {
		return nil
	}
	return links
}
