package command

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// replyRows writes the rows of c.view at the positions from up to but excluding to.
func (c *Context) replyRows(from, to int) {
	if stamp, ok := c.view.Stamp(); ok && worthKeeping(from, to) {
		c.writePage(pageKey{stamp: stamp, from: from, to: to, form: pageForm{boardRows: true}}, func() { c.formatRows(from, to) })
	} else if !c.long(to - from) {
		c.formatRows(from, to)
	}
}

func (c *Context) formatRows(from, to int) {
	c.Out.Array(to - from)
	for row := range c.view.Walk(from, to) {
		c.replyRow(row, &c.view.query)
		if c.full() {
			return
		}
	}
}

// replyNamedRow writes a member's row in c.view, or nil.
func (c *Context) replyNamedRow(member []byte) {
	if row := c.view.Find(member); row != nil {
		c.replyRow(row, &c.view.query)
	} else {
		c.Out.Null()
	}
}

// replyRow writes [rank, member, value ...], and then what q asks to append.
func (c *Context) replyRow(row *board.Row, q *board.Query) {
	if ints := row.Ints(); ints != nil && row.Rank > 0 && !q.WithTeam && !q.WithPrevious && c.Out.ShortRow(row.Rank, row.Member, ints) {
		return
	}
	fields := len(row.Fields())
	items := 2 + fields
	if q.WithTeam {
		items++
	}
	if q.WithPrevious {
		items++
	}
	c.Out.Array(items)
	c.replyRank(row.Rank)
	c.Out.Bulk(row.Member)
	for i := range fields {
		switch value, set := row.Value(i); {
		case !set:
			c.Out.Null()
		case value.Type == number.Text:
			c.Out.Bulk(row.Text(i))
		default:
			c.Out.BulkNumber(value)
		}
	}
	if q.WithTeam && row.Team != nil {
		c.Out.Bulk(row.Team)
	} else if q.WithTeam {
		c.Out.Null()
	}
	if q.WithPrevious {
		c.replyRank(row.Previous)
	}
}

// replyRank writes a rank, or nil for 0.
func (c *Context) replyRank(rank int) {
	if rank == 0 {
		c.Out.Null()
	} else {
		c.Out.Int(rank)
	}
}

// replyBound writes the start or end of a period, or nil if it has none.
func (c *Context) replyBound(zone *period.Zone, ms int64, bounded bool) {
	if bounded {
		c.Out.BulkString(zone.Format(ms))
	} else {
		c.Out.Null()
	}
}
