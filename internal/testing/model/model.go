// Package model is a second implementation of boards, for tests to compare the
// real one with. It is as naive as can be: rows lie in plain slices that every
// read sorts, numbers are fractions, and periods end one by one. It shares no
// ranking or calendar code with the engine, and should stay that way.
package model

import (
	"maps"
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
	return &Model{epoch, map[string]*board{}, map[string]map[string]float64{}}
}

// Expect runs a command, and returns the reply that a server must give. What a
// server is free to choose, such as a cursor, is taken from its reply, got.
func (m *Model) Expect(command []string, got casetest.Reply) (want casetest.Reply) {
	before := maps.Clone(m.boards)
	if r := attempt(func() { want = m.run(&words{command}, got) }); r != nil {
		m.boards = before
		return casetest.Error(r.words...)
	}
	for _, b := range m.boards {
		b.tidy()
	}
	return want
}

func (m *Model) board(key string) *board {
	require(m.sets[key] == nil, "WRONGTYPE")
	require(m.boards[key] != nil, "no such board")
	return m.boards[key]
}

// draft replaces a board with a copy, which a command may change before it is
// refused: Expect then puts the original back.
func (m *Model) draft(key string) *board {
	m.boards[key] = m.board(key).clone()
	return m.boards[key]
}

func (m *Model) run(args *words, got reply) reply {
	name := args.keyword()
	switch name {
	case "LB.CLOCK":
		return m.setClock(args.time())
	case "LB.ERASE":
		return m.erase(args.next(), args)
	case "LB.MWRITE":
		return m.writeRows(args)
	}
	key := args.next()
	if strings.HasPrefix(name, "Z") && m.boards[key] == nil {
		return m.plain(name, key, args)
	}
	switch name {
	case "DEL":
		return m.del(key)
	case "COPY", "RENAME":
		return m.move(name, key, args.next())
	case "LB.CREATE":
		return m.create(key, args)
	case "LB.WRITE":
		return m.draft(key).writeRow(args)
	case "LB.AMEND":
		return m.draft(key).amend(args, got)
	case "LB.ALTER":
		return m.draft(key).alter(args)
	case "ZADD":
		return m.draft(key).zadd(args)
	case "ZINCRBY":
		return m.draft(key).zadd(&words{append([]string{"INCR"}, args.rest...)})
	}
	return m.board(key).run(name, args, got)
}

func (b *board) run(name string, args *words, got reply) reply {
	switch name {
	case "LB.DEL":
		require(!b.meansPeriod(args.rest), "LB.AMEND")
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
		return b.periods(args)
	case "LB.NEXT":
		return b.nextRound(args.next())
	case "LB.INFO":
		return b.info(got)
	case "LB.PAGE":
		return b.page(args, got)
	}
	if strings.HasPrefix(name, "Z") {
		return b.asSortedSet(name, args, got)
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

func (m *Model) setClock(now time.Time) reply {
	require(!now.Before(m.now))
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

// move is COPY or RENAME of a board. The test uses only one of the two boards afterwards.
func (m *Model) move(name, from, to string) reply {
	if name == "COPY" && (m.boards[from] == nil || m.boards[to] != nil) {
		return flag(false)
	}
	require(m.boards[from] != nil)
	m.boards[to] = m.boards[from].clone()
	if name == "COPY" {
		return flag(true)
	}
	delete(m.boards, from)
	return ok
}

func (m *Model) create(key string, args *words) reply {
	d, adopt := parseDefinition(args, "ADOPT")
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
