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

	if err := b.checkLeavingZSet(d); err != nil {
		return nil, err
	}
	a := alteration{b.rescheduled(d, zone, now), b, now}
	a.dropUnkept()
	if err := a.alterPeriods(); err != nil {
		return nil, err
	}
	a.age(now) // only now, so that the periods that a lower GRACE makes final have changed
	a.alterWindows()
	a.sweepSoon()
	return a.Board, nil
}

// NextEndAfterAlter returns a time no later than what NextEnd will after Alter, or after its refusal.
func (b *Board) NextEndAfterAlter(d *boarddef.Definition, zone *period.Zone, now int64) int64 {
	next := b.rescheduled(d, zone, now)
	next.age(now)
	return min(b.NextEnd(), next.NextEnd())
}

// rescheduled returns a fork of b that has the definition d, and a series for each of its
// kinds. Those that stay are as they were, down to which of their periods are final.
func (b *Board) rescheduled(d *boarddef.Definition, zone *period.Zone, now int64) *Board {
	next := b.Fork()
	next.schema, next.zone, next.series = schemaOf(d), zone, make([]series, len(d.Periods))
	if d.Grace != b.schema.def.Grace {
		next.finalFloor = b.finalUpTo(now)
	}
	for kind := range next.series {
		if i := b.keptSeries(d, kind); i >= 0 {
			next.series[kind] = b.series[i]
		} else {
			next.startSeries(kind, now)
			next.series[kind].notFinal = next.series[kind].open
		}
	}
	return next
}

// keptSeries returns the index of the series of b that a kind of d continues, or -1.
// With another OPENS, all start afresh.
func (b *Board) keptSeries(d *boarddef.Definition, kind int) int {
	if d.Opens != b.schema.def.Opens {
		return -1
	}
	return slices.Index(b.schema.def.Periods, d.Periods[kind])
}

// dropUnkept gives up the series whose kinds are left out, and the periods beyond RETAIN.
func (a *alteration) dropUnkept() {
	for kind, s := range a.old.series {
		if kept := a.keptSeries(a.old.schema.def, kind); kept >= 0 {
			a.retain(kept)
			continue
		}
		a.dropPeriod(&s.rows)
		for i := range s.closed.Items {
			a.dropPeriod(&s.closed.Items[i].periodRows)
		}
		s.closed.Drop(a.epochs)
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
		for p := range a.storedIn(notFinalPeriods) {
			a.editStored(p).schema = a.schema
		}
		return nil
	}
	if a.schema.teams == nil && a.old.schema.teams != nil {
		a.forgetTeams()
	}
	if a.old.schema.named != a.schema.named {
		a.moveNamesOfFinalPeriod()
	}
	for p := range a.storedIn(notFinalPeriods) {
		if err := a.convertPeriod(a.editStored(p), a.isOpen(p)); err != nil {
			return err
		}
	}
	if err := a.convertProfiles(); err != nil {
		return err
	}
	a.applyCap()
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
	rows += max(b.profiles.Size(), b.series[0].rows.members.Size())
	for _, p := range b.storedIn(notFinalPeriods) {
		rows += p.members.Size() + p.teams.Size()
	}
	return max(rows, b.members.Len())
}

// AlterMemory returns about how many bytes Alter would need beside those of b.
func (b *Board) AlterMemory(d *boarddef.Definition) int64 {
	old, next := b.schema, schemaOf(d)
	windowRows, windows := b.newWindowsCost(d)
	if old.keepsTables(next) {
		return windows
	}
	const nameBytes, sortingBytes = 32, 36 // for each row
	growth := wordBytes*max(next.members.Width-old.members.Width, 0) + indexBytes*max(len(next.members.Groups)-len(old.members.Groups), 0)
	if old.named != next.named {
		growth += nameBytes
	}
	windows += int64(min(windowRows, len(next.windows)*b.members.Len())) * int64(growth)
	bytes, largest := int64(b.profiles.Memory()), 0
	for _, p := range b.storedIn(notFinalPeriods) {
		bytes += int64(p.members.Memory()+p.teams.Memory()) + int64(p.members.Size())*int64(growth)
		largest = max(largest, p.members.Size())
	}
	return bytes + windows + int64(largest)*sortingBytes
}
