package table

import (
	"bytes"
	"sort"

	"github.com/tiebreakdb/tiebreak/internal/rows/olddict"
	"github.com/tiebreakdb/tiebreak/internal/rows/sortkey"
)

// A Row is the number of a row in some Rows. It holds until they change.
type Row = dict.ID

// A Probe is a point in an index.
type Probe struct {
	Words []int64
	// Terms is how many terms to compare, after the team if the index has one.
	// With Whole, all are, and the ties too, for which Name may be needed.
	Terms int
	Name  []byte
	// After puts the point behind the rows that equal it, not ahead of them.
	After bool
}

// Whole is the Probe.Terms that compares all that orders rows.
const Whole = -1

func (l *Layout) probeKey(x Index, p *Probe) uint64 {
	var key sortkey.Key
	if p.Terms == Whole {
		key = l.key(x, p.Words, p.Name)
	} else {
		key = l.Leading(x, p.Terms).Key(p.Words)
	}
	if p.After {
		return key.High()
	}
	return key.Low()
}

// ahead reports whether a row is ahead of a point.
func (l *Layout) ahead(x Index, words []int64, name []byte, p *Probe) bool {
	var order int
	if p.Terms != Whole {
		order = l.Leading(x, p.Terms).Compare(words, p.Words)
	} else if order = l.orders[x].Compare(words, p.Words); order == 0 && l.Ties == TiesMember {
		order = bytes.Compare(name, p.Name)
	}
	return order < 0 || order == 0 && p.After
}

// Rows is a table for reading. Positions count from 0.
type Rows interface {
	// Find returns the row with a name.
	Find(name []byte) (Row, bool)
	Name(Row) []byte
	// Words returns a row's words. It may use scratch, which has room for them.
	Words(r Row, scratch []int64) []int64
	// Text returns the text of the field Shape.Texts[i].
	Text(r Row, i int) string

	Len(Index) int
	// Position returns where a row is in an index, if it is in it.
	Position(Index, Row) (int, bool)
	// Fill fills dst with the rows from a position on.
	Fill(x Index, dst []Row, position int)
	// Seek returns the number of rows ahead of a point.
	Seek(Index, Probe) int
	// Groups returns the number of dense ranks up to and including a position.
	Groups(x Index, position int) int
}

// each calls visit for every row of the index All, in order, until it is false.
func each(rows Rows, visit func(position int, r Row) bool) {
	var buf [128]Row
	for from, n := 0, rows.Len(All); from < n; from += len(buf) {
		chunk := buf[:min(len(buf), n-from)]
		rows.Fill(All, chunk, from)
		for i, r := range chunk {
			if !visit(from+i, r) {
				return
			}
		}
	}
}

func rowAt(rows Rows, x Index, position int) Row {
	var one [1]Row
	rows.Fill(x, one[:], position)
	return one[0]
}

// search is Rows.Seek for rows that have no index of keys.
func (l *Layout) search(rows Rows, x Index, p *Probe) int {
	scratch := make([]int64, l.Width)
	return sort.Search(rows.Len(x), func(i int) bool {
		r := rowAt(rows, x, i)
		return !l.ahead(x, rows.Words(r, scratch), rows.Name(r), p)
	})
}
