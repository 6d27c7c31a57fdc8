package board

import (
	"errors"
	"math"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// leagues is what a period needs to seat its next row. The zero value has opened no league.
type leagues struct {
	opened int64
	// filling has an unranked row for each league that has free seats. It is named
	// by the league's value of PER: "-" for unset, or else "=" and the value.
	filling *table.Rows
}

// The words of a league that is filling.
const (
	wordLeague = iota
	wordSeatsTaken
	fillingFields
)

var fillingLayout = table.NewLayout(table.Shape{Fields: fillingFields})

func (l *leagues) edit(epochs *paged.Epochs) *table.Table {
	if l.filling == nil {
		l.filling = table.NewNamed(fillingLayout, epochs)
	}
	l.filling = l.filling.Own()
	return &table.Table{Rows: l.filling}
}

// seat takes a seat in the league that is filling under a name, and returns its number.
func (l *leagues) seat(epochs *paged.Epochs, name []byte, size int64) (league int64) {
	t, m := l.edit(epochs), table.Named(name)
	r, ok := t.Find(&m)
	if !ok {
		l.opened++
		r = t.Insert(&m, []int64{wordLeague: l.opened, fillingFields: 0}, false)
	}
	league = t.Word(r, wordLeague)
	if taken := t.Word(r, wordSeatsTaken) + 1; taken < size {
		t.SetWord(r, wordSeatsTaken, taken)
	} else {
		t.Delete(r)
	}
	return league
}

// joinLeague fills in the league of a new row, whose other words are complete.
func (wr *writer) joinLeague(rows *periodRows, words []int64) {
	s := rows.schema
	var room [64]byte
	name := append(room[:0], '-')
	if s.per >= 0 && words[s.per] != number.Unset {
		name = wr.appendNewValue(append(room[:0], '='), s, s.per, words[s.per])
	}
	words[s.league] = rows.leagues.seat(wr.board.epochs, name, s.def.Fields[s.league].Size)
}

// appendNewValue appends the value of an INT or TEXT field that is set in a row
// that is about to be created. A text is from the write, or else from the profile.
func (wr *writer) appendNewValue(dst []byte, s *schema, field int, word int64) []byte {
	if s.def.Fields[field].Type != number.Text {
		return strconv.AppendInt(dst, word, 10)
	}
	if e := wr.editOf(field); e != nil {
		return append(dst, wr.textOf(e)...)
	}
	return wr.appendProfileText(dst, s, field)
}

func (l *leagues) save(e *wire.Encoder) {
	e.Int(l.opened)
	(&table.Table{Rows: l.filling}).Save(e, false, nil)
}

func (l *leagues) load(d *wire.Decoder, epochs *paged.Epochs) {
	l.opened = d.Int()
	l.filling = l.edit(epochs).Load(d, false)
}

func (l *leagues) verify() error {
	possible := func(n, most int64) bool { return 0 <= n && n <= most }
	ok := possible(l.opened, math.MaxInt64/2)
	for r := range l.filling.Each {
		ok = ok && possible(l.filling.Word(r, wordLeague), l.opened) && possible(l.filling.Word(r, wordSeatsTaken), math.MaxInt64/2)
	}
	if !ok {
		return errors.New("a league is impossible")
	}
	return nil
}
