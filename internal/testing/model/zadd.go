package model

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// plain knows just enough of a plain sorted set to fill one. To other commands
// it gives a reply that matches none.
func (m *Model) plain(name, key string, args *words) reply {
	if name != "ZADD" {
		return casetest.String("the model has no " + name + " for a plain sorted set")
	}
	if m.sets[key] == nil {
		m.sets[key] = map[string]float64{}
	}
	before := len(m.sets[key])
	for args.more() {
		score, _ := strconv.ParseFloat(args.next(), 64)
		m.sets[key][args.next()] = score
	}
	return casetest.Int(len(m.sets[key]) - before)
}

func (b *board) adopt(set map[string]float64) {
	require(b.writable(b.scoreField()))
	members := slices.SortedFunc(maps.Keys(set), func(x, y string) int { return cmp.Or(cmp.Compare(set[x], set[y]), cmp.Compare(x, y)) })
	if b.terms[0].desc != (b.ties == "LAST") {
		slices.Reverse(members)
	}
	for _, member := range members {
		b.apply(b.scoreRequest("SET", printScore(set[member]), member))
	}
}

func (b *board) scoreRequest(verb, score, member string) *request {
	r := &request{member: member}
	b.parseEdit(r, verb, &words{[]string{b.scoreField().name, score}})
	return r
}

// zadd takes its options in the order of Redis's manual.
func (b *board) zadd(args *words) reply {
	verb, condition := "SET", ""
	if args.take("NX") {
		condition = "NEW"
	} else if args.take("XX") {
		condition = "EXISTS"
	}
	if args.take("GT") {
		verb = "MAX"
	} else if args.take("LT") {
		verb = "MIN"
	}
	require(verb == "SET" || condition != "NEW")
	countChanged := args.take("CH")
	if args.take("INCR") {
		require(verb == "SET" && len(args.rest) == 2)
		verb = "ADD"
	}
	var requests []*request
	for args.more() {
		r := b.scoreRequest(verb, args.next(), args.next())
		r.condition = condition
		requests = append(requests, r)
	}
	n := 0
	for _, r := range requests {
		switch e := b.apply(r)[0]; {
		case verb == "ADD" && e.applied:
			return b.zscore(e.after.rows, r.member)
		case verb == "ADD":
			return casetest.Nil
		case e.created() || countChanged && e.changed():
			n++
		}
	}
	return casetest.Int(n)
}
