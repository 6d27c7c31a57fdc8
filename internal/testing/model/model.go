// Package model is a second implementation of boards, for tests to compare the
// real one with. It is as naive as can be: rows lie in plain slices that every
// read sorts, numbers are fractions, and periods end one by one. It shares no
// ranking or calendar code with the engine, and should stay that way.
package model

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

type reply = casetest.Reply

var ok = casetest.String("OK")

// A Model is one database of a server with a manual clock.
type Model struct {
	now    time.Time
	boards map[string]*board
	sets   map[string]map[string]float64 // plain sorted sets, only to be adopted
}

// New returns an empty model.
func New() *Model {
	return &Model{time.Unix(0, 0), map[string]*board{}, map[string]map[string]float64{}}
}

// A refusal unwinds a command. It holds the words that the error must contain.
// Of two faults either may be reported, so those that need no words go first.
type refusal []string

func require(condition bool, words ...string) {
	if !condition {
		panic(refusal(words))
	}
}

// Expect runs a command, and returns the reply that a server must give. What a
// server is free to choose, such as a cursor, is taken from its reply, got.
func (m *Model) Expect(command []string, got casetest.Reply) (want casetest.Reply) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			want = casetest.Error(r...)
		default:
			panic(r)
		}
	}()
	args := &words{command}
	switch name := args.keyword(); name {
	case "LB.CLOCK":
		return m.setClock(args.next())
	case "LB.CREATE":
		return m.create(args.next(), args)
	case "LB.ERASE":
		return m.erase(args.next(), args)
	case "DEL":
		return m.del(args.next())
	default:
		key := args.next()
		if strings.HasPrefix(name, "Z") && m.boards[key] == nil {
			return m.plain(name, key, args)
		}
		require(m.sets[key] == nil, "WRONGTYPE")
		require(m.boards[key] != nil, "no such board")
		return m.boards[key].run(name, args, m.now, got)
	}
}

func (b *board) run(name string, args *words, now time.Time, got reply) reply {
	switch name {
	case "LB.WRITE":
		return b.write(args, now)
	case "LB.DEL":
		return count(args.rest, b.del)
	case "LB.HIDE":
		return count(args.rest, b.hide)
	case "LB.SHOW":
		return count(args.rest, b.show)
	case "LB.JOIN":
		team := args.next()
		return b.join(team, args.rest)
	case "LB.LEAVE":
		return b.join("", args.rest)
	case "LB.PERIODS":
		return b.periods()
	case "LB.INFO":
		return b.info(got)
	case "LB.PAGE":
		return b.page(args, got)
	case "ZSCAN":
		return b.zscan(got)
	}
	if strings.HasPrefix(name, "Z") {
		return b.asSortedSet(name, args)
	}
	return b.read(name, args)
}

// count calls change for each member, and replies how often it returned true.
func count(members []string, change func(member string) bool) reply {
	n := 0
	for _, member := range members {
		if change(member) {
			n++
		}
	}
	return casetest.Int(n)
}

func flag(b bool) reply {
	if b {
		return casetest.Int(1)
	}
	return casetest.Int(0)
}

func (m *Model) setClock(text string) reply {
	now, err := time.Parse(time.RFC3339, text)
	require(err == nil && !now.Before(m.now))
	m.now = now
	for _, b := range m.boards {
		b.advance(now)
	}
	return ok
}

func (m *Model) del(key string) reply {
	existed := m.boards[key] != nil || m.sets[key] != nil
	delete(m.boards, key)
	delete(m.sets, key)
	return flag(existed)
}

func (m *Model) create(key string, args *words) reply {
	d, adopt := parseDefinition(args)
	if old := m.boards[key]; old != nil {
		require(old.same(d))
		return ok
	}
	b := newBoard(d, m.now)
	if set := m.sets[key]; set != nil {
		require(adopt, "WRONGTYPE")
		b.adopt(set)
	}
	delete(m.sets, key)
	m.boards[key] = b
	return ok
}

func (m *Model) erase(member string, args *words) reply {
	alias := ""
	if args.take("AS") {
		alias = args.next()
	}
	knowing := slices.DeleteFunc(slices.Collect(maps.Values(m.boards)), func(b *board) bool { return !b.knows(member) })
	require(!slices.ContainsFunc(knowing, func(b *board) bool { return b.knows(alias) }), alias)
	for _, b := range m.boards {
		b.erase(member, alias)
	}
	return casetest.Int(len(knowing))
}

// words are the arguments that are yet to be read.
type words struct{ rest []string }

func (w *words) more() bool { return len(w.rest) > 0 }

func (w *words) next() string {
	require(w.more())
	word := w.rest[0]
	w.rest = w.rest[1:]
	return word
}

func (w *words) keyword() string { return strings.ToUpper(w.next()) }

func (w *words) take(keyword string) bool {
	found := w.more() && strings.EqualFold(w.rest[0], keyword)
	if found {
		w.next()
	}
	return found
}

func (w *words) int() int {
	n, err := strconv.Atoi(w.next())
	require(err == nil)
	return n
}
