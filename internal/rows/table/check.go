package table

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// Check returns an error if the Roster's hash index does not agree with its names.
func (r *Roster) Check() error {
	if r == nil {
		return nil
	}
	return r.names.Check()
}

// Check returns an error if an index or a count does not agree with the rows, or
// if a name is missing.
func (t *Table) Check() error {
	if t.Rows == nil {
		return nil
	}
	if err := t.checkNames(); err != nil {
		return err
	}
	for x := range t.layout.indexes() {
		if err := cmp.Or(t.checkOrder(x), t.checkMembership(x), t.checkDirectory(x)); err != nil {
			return fmt.Errorf("table: index %d: %w", x, err)
		}
	}
	if x := t.extra; x != nil {
		return cmp.Or(t.checkGroupSizes(), x.texts.check(t.Rows), x.formerNames.check(t.Rows))
	}
	return nil
}

func (t *Table) checkNames() error {
	if t.named != nil {
		return t.named.Check()
	}
	rows := 0
	for r := range t.Each {
		if !t.Roster.Has(int64(r)) {
			return fmt.Errorf("table: row %d has no name in the roster", r)
		}
		rows++
	}
	if rows != t.Size() {
		return fmt.Errorf("table: it has %d rows, but counts %d", rows, t.Size())
	}
	return nil
}

func (t *Table) checkOrder(x Index) error {
	if t.lostNames() {
		return nil
	}
	in := t.index(x)
	if in.list != nil {
		return in.list.Check(t.owner(x), func(r Row) skiplist.Place { return t.place(x, r) })
	}
	for i := 1; i < len(in.few); i++ {
		if !t.before(x, in.few[i-1], in.few[i]) {
			return fmt.Errorf("position %d is out of order", i)
		}
	}
	return nil
}

func (t *Table) checkMembership(x Index) error {
	var room Words
	list, listed := t.index(x).list, 0
	for r := range t.Each {
		words, place := t.Words(r, &room), t.place(x, r)
		_, holds := t.Position(x, r)
		if holds != (t.Ranked(r) && t.layout.belongs(x, words)) || list == nil && place != skiplist.Nowhere {
			return fmt.Errorf("it is wrong about whether it holds %q", t.Name(r, nil))
		}
		if !holds {
			continue
		}
		listed++
		if list == nil {
			continue
		}
		prev, hasPrev := list.Prev(place)
		if list.Marked(place) != (t.layout.Dense > 0 && (!hasPrev || !t.sharesDenseRank(x, prev, words))) {
			return fmt.Errorf("it is wrong about whether %q starts a dense rank", t.Name(r, nil))
		}
	}
	if listed != t.Len(x) {
		return fmt.Errorf("it has %d entries for %d rows", t.Len(x), listed)
	}
	return nil
}

func (t *Table) checkDirectory(x Index) error {
	if x == All || !t.layout.Groups[x-1].Listed {
		return nil
	}
	d, want, got := t.directory(x), map[int64]int{}, map[int64]int{}
	for position := range t.Len(x) {
		want[t.Word(t.At(x, position), t.layout.GroupWord(x))]++
	}
	for r := range d.Each {
		got[int64(r)] = int(d.Word(r, 0))
	}
	if !maps.Equal(got, want) {
		return errors.New("its directory does not count its rows")
	}
	return d.Check()
}

func (t *Table) checkGroupSizes() error {
	want, got := map[int64]int64{}, map[int64]int64{}
	for r := range t.Each {
		for _, g := range t.layout.Groups {
			if word := t.Word(r, g.Word); g.Named && word != number.Unset {
				want[word]++
			}
		}
	}
	for n := range t.extra.groupSizes.all {
		if !t.GroupNames.Has(int64(n)) {
			return fmt.Errorf("table: group %d has no name in the roster", n)
		}
		page, i := t.extra.groupSizes.at(n)
		got[int64(n)] = page.Word(i, 0)
	}
	if !maps.Equal(got, want) {
		return errors.New("table: it is wrong about the sizes of its groups")
	}
	return nil
}

func (s *textStore) check(t *Rows) error {
	if s == nil {
		return nil
	}
	slots, size := 0, 0
	for r := range t.Each {
		slot, ok := s.slot(t, r)
		if !ok {
			continue
		}
		if int(slot) >= s.owners.Len() || *s.owners.At(slot) != r {
			return fmt.Errorf("table: row %d has the texts of another", r)
		}
		for _, text := range s.slots.Item(slot) {
			size += len(text)
		}
		slots++
	}
	if slots != s.slots.Len() || size != s.bytes {
		return fmt.Errorf("table: %d rows have %d bytes of text, but it counts %d with %d", slots, size, s.slots.Len(), s.bytes)
	}
	return nil
}
