package board

import "github.com/tiebreakdb/tiebreak/internal/rows/table"

// Tidying frees memory that no command can see any more: remembered writes whose
// time is up, and the names that nothing refers to. So it need not happen at the
// same point on every node.
//
// An operation that takes references to names away sweeps a little itself. Only
// the end of a period can take away many at once, and leaves those to Tidy.

// NextTidy returns when Tidy will next have something to do, or math.MaxInt64.
func (b *Board) NextTidy() int64 {
	if b.sweepDue {
		return 0
	}
	return b.nextForget()
}

// Tidy does about limit units of tidying, and returns how many it has done. A
// unit takes about as long as a write.
func (b *Board) Tidy(now int64, limit int) (done int) {
	done = b.forget(now, limit)
	for b.sweepDue && done < limit {
		done += b.sweepStep()
		b.sweepDue = b.needsSweep()
	}
	return done
}

func (b *Board) needsSweep() bool { return b.members.NeedsSweep() || b.groups.NeedsSweep() }

// sweepAfter ends an operation on so many members.
func (b *Board) sweepAfter(members int) {
	for done := 0; done < members && b.needsSweep(); {
		done += b.sweepStep()
	}
}

// sweepSoon leaves a sweep to Tidy, unless it takes less time than scheduling it.
func (b *Board) sweepSoon() {
	const fewNames = 64
	if b.members.Len()+b.groups.Len() <= fewNames {
		b.sweepAfter(fewNames)
	}
	b.sweepDue = b.needsSweep()
}

// sweepStep takes a step in each roster that needs one, and returns its units.
func (b *Board) sweepStep() (units int) {
	const namesInUnit = 8
	work := 0
	if b.members.NeedsSweep() {
		work += b.sweep(b.members, (*table.Census).AddRows, func(c *table.Census, p *periodRows) { c.AddRows(p.members) })
	}
	if b.groups.NeedsSweep() {
		work += b.sweep(b.groups, (*table.Census).AddGroups, func(c *table.Census, p *periodRows) {
			c.AddRows(p.teams)
			c.AddGroups(p.members)
		})
	}
	return 1 + work/namesInUnit
}

// sweep returns how many periods it has looked at and names it has removed.
func (b *Board) sweep(roster *table.Roster, countProfiles func(*table.Census, *table.Rows), count func(*table.Census, *periodRows)) (work int) {
	census := roster.BeginSweepStep()
	countProfiles(&census, b.profiles)
	for p := range b.allRows {
		count(&census, p)
		work++
	}
	return work + roster.Sweep(b.epochs, &census)
}
