package board

import (
	"bytes"
	"math"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A Selection is the clauses of LB.TOP that choose a run of a view's rows.
type Selection struct {
	Low, High     []byte // BETWEEN; both are nil without it
	Offset, Count int
	WithTies      bool
}

// Select returns the positions of the rows that s chooses.
func (v *View) Select(s Selection) (from, to int, err error) {
	end := v.Len()
	if s.Low != nil {
		from, end, err = v.between(s.Low, s.High)
	}
	from += min(s.Offset, end-from)
	to = end
	if s.Count != AllRows {
		to = from + min(s.Count, end-from)
	}
	if s.WithTies && from < to && v.schema.ranks != boarddef.RanksDistinct {
		to = v.seek(v.table.Words(v.table.At(v.index, v.from+to-1), &v.last), v.schema.rankTerms, true)
	}
	return from, to, err
}

// seek returns how many of the view's rows are ahead of a row with these words, by
// so many terms. With after, those that equal it count too. It overwrites the
// word for the view's group.
func (v *View) seek(words []int64, terms int, after bool) int {
	if v.index != table.All {
		words[v.schema.GroupWord(v.index)] = v.group
	}
	return v.table.Seek(v.index, table.Probe{Words: words, Terms: terms, After: after}) - v.from
}

// between returns the positions of the rows whose first term lies in a closed range.
func (v *View) between(lowText, highText []byte) (from, to int, err error) {
	first := v.rules.def.Terms[0]
	if first.Divisor >= 0 {
		return 0, 0, fault.Invalid("BETWEEN needs a first term that is a plain field, not the ratio " + v.rules.def.TermName(first))
	}
	term, f := v.schema.Terms[0], &v.rules.def.Fields[first.Field]
	low, lowInfinity, err := parseBound(f, lowText)
	if err != nil {
		return 0, 0, err
	}
	high, highInfinity, err := parseBound(f, highText)
	if err != nil || low > high || lowInfinity > 0 || highInfinity < 0 {
		return 0, 0, err
	}
	best, worst := low, high
	if term.Desc {
		best, worst = high, low
	}
	v.last[term.Word] = best
	from = v.seek(v.last[:], 1, false)
	v.last[term.Word] = worst
	return from, v.seek(v.last[:], 1, true), nil
}

// parseBound reads a value of f, or an infinity. For that it returns the sign too,
// and the word at that end of all words.
func parseBound(f *boarddef.Field, text []byte) (word int64, infinity int, err error) {
	switch {
	case f.Infinite: // An infinity is one of its values.
	case bytes.EqualFold(text, []byte("inf")), bytes.EqualFold(text, []byte("+inf")):
		return math.MaxInt64, 1, nil
	case bytes.EqualFold(text, []byte("-inf")):
		return -math.MaxInt64, -1, nil
	}
	word, err = f.Parse(text)
	return word, 0, err
}

// Place returns the rank that a new row would get in the view, if it were ranked.
// The updates must all be Set.
func (v *View) Place(updates []Update) (rank int, err error) {
	if v.schema != v.rules.members || len(updates) == 0 {
		return 0, fault.Invalid("LB.PLACE needs a view of members, and at least one SET")
	}
	var room [boarddef.MaxFields]edit
	edits, err := v.rules.resolve(updates, room[:0])
	if err != nil {
		return 0, err
	}
	s := v.schema
	words := v.last[:s.Width]
	unsetAll(words)
	for i := range edits {
		edits[i].apply(words)
	}
	if field, ok := v.rules.compute(words); !ok {
		return 0, errRange(&s.fields[field], "")
	}
	switch s.ranks {
	case boarddef.RanksShared:
		return v.seek(words, s.rankTerms, false) + 1, nil
	case boarddef.RanksDense:
		if ahead := v.seek(words, s.rankTerms, false); ahead > 0 {
			rank = v.rankAt(v.from+ahead-1, nil)
		}
		return rank + 1, nil
	}
	return v.seek(words, len(s.Terms)+min(s.Carry, 1), s.Ties != table.TiesLast) + 1, nil
}
