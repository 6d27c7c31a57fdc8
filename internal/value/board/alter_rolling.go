package board

import "github.com/tiebreakdb/tiebreak/internal/value/boarddef"

// keepsWindow reports whether a window of d has the rows that b has for it.
func (b *Board) keepsWindow(d *boarddef.Definition, w window) bool {
	return b.keptSeries(d, w.kind) >= 0 && b.keptSeries(d, w.base) >= 0 && b.schema.keepsTables(schemaOf(d))
}

// alterWindows gives the windows the new definition, once their base periods have it.
func (a *alteration) alterWindows() {
	for _, w := range a.schema.windows {
		if a.old.keepsWindow(a.schema.def, w) {
			a.series[w.kind].rows.schema = a.schema
		} else {
			a.rebuildWindow(w)
		}
	}
}

// newWindowsCost returns how many rows the windows that Alter has to make are made
// from, and about how many bytes those windows take.
func (b *Board) newWindowsCost(d *boarddef.Definition) (rows int, bytes int64) {
	for _, w := range schemaOf(d).windows {
		base := b.keptSeries(d, w.base)
		if base < 0 || b.keepsWindow(d, w) {
			continue
		}
		s, windowRows, windowBytes := &b.series[base], 0, int64(0)
		for _, p := range s.storedBetween(s.open-w.count+1, s.open) {
			windowRows += p.members.Size() + p.teams.Size()
			windowBytes += int64(p.members.Memory() + p.teams.Memory())
		}
		if names := b.members.Len() + b.groups.Len(); windowRows > names {
			windowBytes = windowBytes / int64(windowRows) * int64(names) // a name has one row in the window
		}
		rows, bytes = rows+windowRows, bytes+windowBytes
	}
	return rows, bytes
}
