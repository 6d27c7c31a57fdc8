package web

import (
	"fmt"
	"net/url"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/http/access"
	"github.com/tiebreakdb/tiebreak/internal/http/standings"
)

const (
	maxBoards = 60
	leaders   = 3
	// maxLinkedKey is the longest key for which an address has room.
	maxLinkedKey = 4 << 10
)

// A listPage is some of the boards of one database, in the order of their keys.
type listPage struct {
	frame
	Summary, Notice string
	Prefix          string
	Kept            url.Values // the parameters that the form passes on unseen

	Boards    []card
	Pages     []link
	Databases []link // all that have a board, if any other does
}

type card struct {
	Name, Link, Summary string
	Leaders             []row
}

// readList starts the list at the key of the address.
func readList(db *core.DB, visitor access.Visitor, at address) (*listPage, error) {
	if err := visitor.CheckList(); err != nil {
		return nil, err
	}
	list := standings.List{DB: at.DB, Prefix: at.prefix, Visitor: visitor}
	w := window{start: at.Key}
	if err := list.Keys(db, "", w.add); err != nil {
		return nil, err
	}
	p := &listPage{frame: frameOf("Boards", at), Prefix: toForm(at.prefix), Kept: keyAddress(at.DB, "").values()}
	keys := w.keys()
	p.Summary, p.Pages = fmt.Sprint("Database ", at.DB, " · ", counted(w.total, "board")), w.links(at)
	if w.total == 0 && at.prefix != "" {
		p.Notice = "No board's key starts with " + fault.Quote(at.prefix) + "."
	}
	tables := map[string]*standings.Table{}
	err := list.Read(db, keys, func(key string, b standings.Board) (err error) {
		tables[key], err = b.Table(standings.Address{Key: key, Rows: leaders}, 0)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if t := tables[key]; t != nil {
			p.Boards = append(p.Boards, cardOf(t, keyAddress(at.DB, key)))
		}
	}
	p.Databases, err = databaseLinks(db, visitor, at.DB)
	return p, err
}

// A window counts keys, given in order, and keeps those near its start.
type window struct {
	start         string
	before, after []string // up to two pages before start; a page and one key from it on
	total         int
}

func (w *window) add(key string) bool {
	w.total++
	if key < w.start {
		w.before = append(w.before[max(0, len(w.before)+1-2*maxBoards):], key)
	} else if len(w.after) <= maxBoards {
		w.after = append(w.after, key)
	}
	return true
}

// keys returns the keys to show. If none follows the start, they are the last ones.
func (w *window) keys() []string {
	if len(w.after) == 0 {
		cut := max(0, len(w.before)-maxBoards)
		w.before, w.after = w.before[:cut], w.before[cut:]
	}
	return w.after[:min(len(w.after), maxBoards)]
}

// links leads from what keys has returned to the other pages.
func (w *window) links(at address) []link {
	if len(w.before) == 0 && len(w.after) <= maxBoards {
		return nil
	}
	from := func(key string) string {
		target := keyAddress(at.DB, key[:min(len(key), maxLinkedKey)])
		target.prefix = at.prefix
		return target.listLink()
	}
	previous, next := link{Label: "Previous"}, link{Label: "Next"}
	if len(w.before) > 0 {
		previous.Link = from(w.before[max(0, len(w.before)-maxBoards)])
	}
	if len(w.after) > maxBoards {
		next.Link = from(w.after[maxBoards])
	}
	return []link{previous, next}
}

func cardOf(t *standings.Table, at address) card {
	c := card{Name: shownName(at.Key), Summary: summaryOf(t, at, "member")}
	if len(at.Key) <= maxLinkedKey {
		c.Link = at.boardLink()
	}
	c.Leaders = layout{columns: columnsOf(t)[:1], name: -1}.rows(t, address{})
	return c
}

func databaseLinks(db *core.DB, visitor access.Visitor, present int) ([]link, error) {
	var links []link
	for i := range state.Spaces {
		l := link{Label: fmt.Sprint("Database ", i)}
		if i == present {
			links = append(links, l)
			continue
		}
		err := standings.List{DB: i, Visitor: visitor}.Keys(db, "", func(string) bool {
			links = append(links, link{l.Label, keyAddress(i, "").listLink()})
			return false
		})
		if err != nil {
			return nil, err
		}
	}
	if len(links) == 1 {
		return nil, nil
	}
	return links, nil
}
