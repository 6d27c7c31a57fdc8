package board

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// An alteration is LB.ALTER at work. It makes the new board out of a fork of the old one,
// which stays frozen meanwhile. So a value that does not fit can refuse the change at
// any point, and whatever the change leaves alone is not copied.
type alteration struct {
	*Board        // the new one
	old    *Board // for reading
	now    int64
}

// Alter returns the board that b becomes under a definition that has passed CheckChange.
// b must not be used afterwards, unless there is an error: then it is as it was.
func (b *Board) Alter(d *boarddef.Definition, zone *period.Zone, now int64) (*Board, error) {
	var frozen paged.Reader
	b.epochs.Freeze(&frozen, b)
	defer frozen.Release()

	a := alteration{b.Fork(), b, now}
	a.schema, a.zone = schemaOf(d), zone
	a.alterSeries()
	if err := a.alterPeriods(); err != nil {
		return nil, err
	}
	a.alterWindows()
	a.sweepSoon()
	return a.Board, nil
}

// keptSeries returns the index of the series of b that a kind of d continues, or -1.
func (b *Board) keptSeries(d *boarddef.Definition, kind int) int {
	if d.Opens != b.schema.def.Opens {
		return -1
	}
	return slices.Index(b.schema.def.Periods, d.Periods[kind])
}

// alterSeries keeps the series whose kinds stay, drops the others, and starts the new ones.
func (a *alteration) alterSeries() {
	d, left := a.schema.def, a.series
	a.series = New(d, a.zone, a.now).series
	for kind := range a.series {
		if i := a.old.keptSeries(d, kind); i >= 0 {
			a.series[kind], left[i] = left[i], series{}
			a.retain(kind)
		}
	}
	a.age(a.now)
	for i := range left {
		a.dropPeriod(&left[i].rows)
		for j := range left[i].closed.Items {
			a.dropPeriod(&left[i].closed.Items[j].periodRows)
		}
		left[i].closed.Drop(a.epochs)
	}
}

// changeable yields the periods that are not final, and whether each is open.
func (b *Board) changeable(yield func(p *periodRows, open bool) bool) {
	for i := range b.series {
		if !b.isWindow(i) && !yield(&b.series[i].rows, true) {
			return
		}
	}
}

// keepsTables reports whether the tables of one schema serve another as they are.
func (s *schema) keepsTables(next *schema) bool {
	return s.named == next.named && s.def.SameRows(next.def)
}

// alterPeriods gives the new definition to the periods that are not final, and to what the
// board knows of its members.
func (a *alteration) alterPeriods() error {
	if a.old.schema.keepsTables(a.schema) {
		for p := range a.changeable {
			p.schema = a.schema
		}
		return nil
	}
	if a.schema.teams == nil && a.old.schema.teams != nil {
		a.forgetTeams()
	}
	for p, open := range a.changeable {
		if err := a.convertPeriod(p, open); err != nil {
			return err
		}
	}
	if err := a.convertProfiles(); err != nil {
		return err
	}
	for p := range a.changeable {
		if p.overCap() {
			p.trim(new(a.editMembers(p)))
		}
	}
	a.noteFormerSchema(a.old.schema, a.now)
	return nil
}

// forgetTeams takes all members out of their teams.
func (a *alteration) forgetTeams() {
	for n := range a.members.Numbers {
		m := a.markOf(n)
		m.team = noMark.team
		a.setMark(&table.Member{Number: n}, m)
	}
}

// AlterRows returns about how many rows Alter would have to handle.
func (b *Board) AlterRows(d *boarddef.Definition) int {
	rows, _ := b.newWindowsCost(d)
	if b.schema.keepsTables(schemaOf(d)) {
		return rows
	}
	rows += b.profiles.Size()
	for p := range b.changeable {
		rows += p.members.Size() + p.teams.Size()
	}
	return max(rows, b.members.Len())
}

// AlterMemory returns about how many bytes Alter would need beside those of b.
func (b *Board) AlterMemory(d *boarddef.Definition) int64 {
	old, next := b.schema, schemaOf(d)
	_, windows := b.newWindowsCost(d)
	if old.keepsTables(next) {
		return windows
	}
	const wordBytes, indexBytes, nameBytes, sortingBytes = 8, 24, 32, 36 // for each row
	growth := wordBytes*max(next.members.Width-old.members.Width, 0) + indexBytes*max(len(next.members.Groups)-len(old.members.Groups), 0)
	if old.named != next.named {
		growth += nameBytes
	}
	bytes, largest := int64(b.profiles.Memory()), 0
	for p := range b.changeable {
		bytes += int64(p.members.Memory()+p.teams.Memory()) + int64(p.members.Size())*int64(growth)
		largest = max(largest, p.members.Size())
	}
	return bytes + windows + int64(largest)*sortingBytes
}
