package model

import (
	"slices"
	"strconv"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A memory is a write that came with a token.
type memory struct {
	members []string // erasing any of them forgets it
	asked   string
	reply   reply
	until   time.Time
}

// once calls write, unless the token says that it has been done. write returns
// its reply, and the reply for a retry.
func (b *board) once(token, asked string, members []string, write func() (first, again reply)) reply {
	if m := b.remembered[token]; b.now.Before(m.until) {
		require(m.asked == asked, token)
		return m.reply
	}
	first, again := write()
	if token != "" {
		b.remembered[token] = memory{members, asked, again, b.now.Add(time.Duration(b.remember) * time.Second)}
	}
	return first
}

func (b *board) writeRow(args *words) reply {
	var r *request
	mentioning("ERR", func() { r = b.parseWrite(args) })
	return b.once(r.token, "LB.WRITE "+r.String(), []string{r.member}, func() (first, again reply) { return b.write(r) })
}

// writeRows is LB.MWRITE.
func (m *Model) writeRows(args *words) reply {
	token := ""
	if args.take("ID") {
		token = args.next()
	}
	keys, requests := m.parseRows(splitRows(args))
	asked, members := "LB.MWRITE ", []string(nil)
	for i, r := range requests {
		asked, members = asked+keys[i]+" "+r.String(), append(members, r.member)
		m.draft(keys[i])
	}
	return m.board(keys[0]).once(token, asked, members, func() (first, again reply) {
		replies, retries := make([]reply, len(keys)), make([]reply, len(keys))
		for i, r := range requests {
			mentioning(strconv.Itoa(i+1), func() { replies[i], retries[i] = m.board(keys[i]).write(r) })
		}
		return casetest.Array(replies...), casetest.Array(retries...)
	})
}

// splitRows returns the words after each ROW.
func splitRows(args *words) (rows [][]string) {
	for args.more() {
		if args.take("ROW") {
			keyAndMember := args.several(2)
			require(!slices.ContainsFunc(rows, func(other []string) bool { return slices.Equal(other[:2], keyAndMember) }))
			rows = append(rows, keyAndMember)
			continue
		}
		clause, last := args.keyword(), len(rows)-1
		require(last >= 0 && clause != "ID")
		rows[last] = slices.Concat(rows[last], []string{clause}, args.several(operandsOf[clause]))
	}
	require(len(rows) >= 1 && len(rows) <= 1024)
	return rows
}

// parseRows leaves it open which of several faulty rows the error names.
func (m *Model) parseRows(rows [][]string) (keys []string, requests []*request) {
	var faults [][]string
	for i, row := range rows {
		keys = append(keys, row[0])
		if r := attempt(func() { requests = append(requests, m.board(row[0]).parseWrite(&words{row[1:]})) }); r != nil {
			faults = append(faults, append(r.words, strconv.Itoa(i+1)))
		}
	}
	require(len(faults) <= 1)
	require(len(faults) == 0, slices.Concat(faults...)...)
	return keys, requests
}

// write applies a request, and returns its reply and the reply for a retry.
func (b *board) write(r *request) (first, again reply) {
	effects := b.apply(r)
	e := effects[0]
	after := b.viewOf(e.after, choice{})
	if !r.withRow {
		return after.rank(r.member), after.rank(r.member)
	}
	before, row := b.viewOf(e.before, choice{}), casetest.Nil
	if written, found := find(e.after.rows, r.member); found {
		row = after.print(written)
	}
	var periods []reply
	if r.withPeriods {
		periods = []reply{b.printEffects(effects)}
	}
	answer := func(passed ...reply) reply {
		items := []reply{flag(e.changed()), before.rank(r.member), row}
		if r.withPassed > 0 {
			items = append(items, casetest.Array(passed...))
		}
		return casetest.Array(append(items, periods...)...)
	}
	return answer(part(passed(before.rows, after.rows, r.member), 0, r.withPassed)...), answer()
}

// passed returns the names that were ahead of the member, and are now behind it.
func passed(before, after []row, member string) (names []reply) {
	if i := position(before, member); i >= 0 {
		before = before[:i]
	}
	if i := position(after, member); i >= 0 {
		for _, r := range after[i+1:] {
			if has(before, r.name) {
				names = append(names, casetest.String(r.name))
			}
		}
	}
	return names
}

func (b *board) printEffects(effects []effect) reply {
	var items []reply
	for _, e := range where(effects, func(e effect) bool { return e.taken }) {
		before, after := b.viewOf(e.before, choice{}), b.viewOf(e.after, choice{})
		items = append(items, casetest.Array(casetest.String(e.after.label), flag(e.changed()), before.rank(e.member), after.rank(e.member)))
	}
	return casetest.Array(items...)
}
