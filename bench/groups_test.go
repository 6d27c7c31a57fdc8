package bench

import (
	"fmt"
	"strconv"
	"testing"
)

// A grouping is a GROUP clause, and the group that it gives each member.
type grouping struct {
	name, clause, field string
	groupOf             func(member int) string
	written             bool // a member's first write must set the field
}

var groupings = []grouping{
	{"Countries", "GROUP country", "country", func(i int) string { return "c" + strconv.Itoa(pick(i, 200)) }, true},
	{"Leagues", "GROUP league SIZE 30", "league", func(i int) string { return strconv.Itoa(1 + i/30) }, false},
}

// fill writes the board's members, and checks one of them in its group.
func (g grouping) fill(b *testing.B, s *server, board ranking) {
	board.create(b, s)
	s.feed(b, board.size, func(i int) []string {
		if g.written {
			return append(board.add(i), "SET", g.field, g.groupOf(i))
		}
		return board.add(i)
	})
	member, ahead := board.size/3, 0
	own, group := board.terms(member), g.groupOf(member)
	for i := range board.size {
		t := board.terms(i)
		if (t[0] > own[0] || t[0] == own[0] && t[1] < own[1]) && g.groupOf(i) == group {
			ahead++
		}
	}
	want := fmt.Sprintf(`[%d,%q,"%d","%d","%d",%q]`, ahead+1, board.name(member), own[0], own[1], own[2], group)
	s.expect(b, want, "LB.RANK", board.key, board.name(member), "WITHIN", g.field)
}

// BenchmarkGroups measures what one GROUP adds to a board: with 200 countries, and
// with leagues of 30. "plain" is a rank in the whole of the same board, and "without"
// is a board that has no group.
func BenchmarkGroups(b *testing.B) {
	takesLong(b)
	without, bare := startTiebreak(b, serverCore, "--memory-only"), sortedSet(*members).board("")
	bare.fill(b, without)
	servers := map[string]*server{"without": without}
	for _, g := range groupings {
		s, board := startTiebreak(b, serverCore, "--memory-only"), sortedSet(*members).board(g.clause)
		g.fill(b, s, board)
		servers[g.name] = s
		b.Run(g.name+"/Rank", func(b *testing.B) {
			within := board.load("LB.RANK", board.key, board.prefix+random, "WITHIN", g.field)
			compare(b, "ns/op", within.contender(b, tiebreak, s), board.ranks().contender(b, "plain", s))
		})
		b.Run(g.name+"/Write", func(b *testing.B) {
			compare(b, "ns/op", board.updates().contender(b, tiebreak, s), bare.updates().contender(b, "without", without))
			board.checkSize(b, s)
		})
	}
	b.Run("Memory", func(b *testing.B) {
		updates := bare.updates()
		updates.ops = bare.size
		for _, s := range servers {
			updates.on(b, s)
		}
		settle()
		each := func(s *server) float64 { return s.held(b, resident) / float64(bare.size) }
		for _, g := range groupings {
			b.Run(g.name, func(b *testing.B) {
				figures{tiebreak: each(servers[g.name]), "without": each(without)}.report(b, "B/member")
			})
		}
	})
}
