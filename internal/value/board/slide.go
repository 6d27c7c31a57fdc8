package board

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// slideCost returns about how many rows the windows over a kind would have to handle if
// a later period opened. A window that all its periods leave is dropped as a whole.
func (b *Board) slideCost(kind int, open int64) (rows int) {
	s := &b.series[kind]
	for _, w := range b.schema.windows {
		if w.base != kind || open-s.open >= w.count {
			continue
		}
		for _, p := range s.storedBetween(b.firstOf(w), open-w.count) {
			rows += p.members.Size() + p.teams.Size()
		}
	}
	return rows
}

// slideWindows moves the windows over a kind, once its period wasOpen has ended and a later
// one has opened. The periods that leave them must still be kept.
func (b *Board) slideWindows(kind int, wasOpen int64) {
	for _, w := range b.schema.windows {
		if w.base == kind {
			for c := range b.combinersOf(w) {
				c.slideFrom(wasOpen - w.count + 1)
			}
		}
	}
}

// slideFrom takes the periods out of the window that have left it since it began with wasFirst.
func (c *combiner) slideFrom(wasFirst int64) {
	var leaving []span
	var leavingRows, stayingPeriods int
	for n, p := range c.board.series[c.window.base].storedBetween(wasFirst, c.first-1) {
		_, rows := c.tableOf(p)
		leaving, leavingRows = append(leaving, span{n, n, *p}), leavingRows+rows.Size()
	}
	for range c.basePeriods {
		stayingPeriods++
	}
	// The unit of these costs is a look at one base row. See BenchmarkRolling.
	const moveCost, sortCost = 32, 8
	if leavingRows > 0 && c.rows().Size()*(stayingPeriods+sortCost) <= leavingRows*moveCost {
		c.rebuild()
		return
	}
	for i := range slices.Backward(leaving) {
		c.first = leaving[i].last + 1
		c.takeOut(&leaving[i].periodRows)
	}
}

// takeOut takes the rows of the period just before c.first out of the window.
func (c *combiner) takeOut(p *periodRows) {
	from, rows := c.tableOf(p)
	noRow := slices.Repeat([]int64{number.Unset}, c.schema.Width)
	var room table.Words
	for n := range rows.Each {
		if from == c.schema {
			c.follow(n, rows.Words(n, &room), noRow, false)
		} else {
			c.refresh(n)
		}
	}
}

// rebuildWindow makes a window's tables afresh, under the board's definition.
func (b *Board) rebuildWindow(w window) {
	p := &b.series[w.kind].rows
	b.dropPeriod(p)
	*p = periodRows{schema: b.schema}
	for c := range b.combinersOf(w) {
		c.rebuild()
	}
}

// rebuild makes the table afresh, and sorts it once.
func (c *combiner) rebuild() {
	p := &c.board.series[c.window.kind].rows
	if c.teams {
		c.board.dropRows(nil, p.teams)
		p.teams = nil
	} else {
		c.board.dropRows(p.members, nil)
		p.members = nil
	}
	largest := 0
	for _, p := range c.basePeriods {
		_, rows := c.tableOf(p)
		largest = max(largest, rows.Size())
	}
	if largest == 0 {
		return
	}
	t := c.edit()
	sorter := t.NewSorter(largest)
	for _, p := range c.basePeriods {
		_, rows := c.tableOf(p)
		for n := range rows.Each {
			if t.Has(n) {
				continue
			}
			c.start(n)
			c.combine()
			sorter.Add(&c.name, c.row.words, c.complete())
			c.storeTexts(t.Rows)
		}
	}
	sorter.Finish(false)
}
