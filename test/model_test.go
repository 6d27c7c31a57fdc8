package test

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/model"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

var (
	histories = flag.Int("histories", 40, "how many random histories TestAgainstModel tries")
	firstSeed = flag.Int("seed", 0, "the seed of the first of them")
)

// TestAgainstModel sends the same random history to a server and to the naive
// model, and compares every reply. A subtest's name is its seed. The first
// history that fails is shortened, and printed as a case.
func TestAgainstModel(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*histories && !t.Failed(); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			startHistory(t, newGenerator(seed), seed%2 == 1).run(1000)
		})
	}
}

func startHistory(t *testing.T, g *generator, delayBuilds bool) *history {
	h := &history{t: t, generator: g, server: startInProcess(t, true), model: model.New(), delayBuilds: delayBuilds}
	if delayBuilds {
		h.server.builds = delayedBuilds()
		h.server.reopen()
	}
	h.client = casetest.Dial(t, h.server.Addr())
	return h
}

type history struct {
	*generator
	t           *testing.T
	server      *inProcess
	client      *casetest.Client
	model       *model.Model
	steps       []step
	delayBuilds bool
	thaw        func() // ends the snapshot that is being held, if any
}

// send compares the replies to one pipeline, and returns the last.
func (h *history) send(lines ...string) casetest.Reply {
	h.t.Helper()
	var commands [][]string
	for _, line := range lines {
		commands = append(commands, words(line))
	}
	if !h.exchange(commands) {
		h.fail()
	}
	return last(h.steps).got
}

func (h *history) cause(e event) {
	h.steps = append(h.steps, step{event: e})
	switch e {
	case snapshot:
		h.freeze()
	case crash, cleanRestart:
		h.release()
		if e == crash {
			h.server.Restart()
		} else {
			h.server.reopen()
		}
		h.client = casetest.Dial(h.t, h.server.Addr())
		h.server.must(h.db().Read(0, verifyBoards))
	}
}

// verifyBoards checks that LB.RESTORE would accept each board.
func verifyBoards(space *state.Space) error {
	for _, key := range space.Boards() {
		if err := key.Value().(*board.Board).Verify(); err != nil {
			return fmt.Errorf("%s: %w", key.Name(), err)
		}
	}
	return nil
}

func (h *history) run(steps int) {
	// Start shortly before a change of the clocks, a new year, a leap day or a skipped day.
	start, err := time.Parse(time.DateOnly, pick(h.generator, "2026-03-05", "2026-09-03", "2026-10-29", "2026-12-28", "2028-02-26", "2011-12-27"))
	h.server.must(err)
	h.now = start
	h.send(h.jump())
	for i := range 1 + h.IntN(2) {
		h.boards = append(h.boards, nil)
		h.create(i)
	}
	for range steps {
		h.step(h.IntN(len(h.boards)))
	}
	h.restart()
	for _, s := range h.boards {
		h.send(h.wholeReads(s)...)
	}
}

func (h *history) step(board int) {
	s := h.boards[board]
	switch n := h.IntN(1000); {
	case h.stepInTime(board):
	case n < 20:
		h.readAndWrite(s)
	case n < 40:
		h.send(h.burst(s)...)
	case n < 330:
		h.send(h.write(s))
	case n < 430:
		h.send(h.manage(s))
	case n < 720:
		h.send(h.read(s))
	case n < 800:
		h.walk(s)
	case n < 940:
		h.send(h.sortedSet(s))
	case n < 945:
		h.send("COPY "+s.key+" copy", "RENAME copy "+s.key)
	case n < 955:
		h.cause(snapshot)
	case n < 990:
		h.passTime(s)
	case n < 992:
		h.restart()
	case n < 995:
		other, _ := h.define()
		h.send(s.create()+h.maybe(50, "ADOPT"), "LB.CREATE "+s.key+" "+other.String())
	case n < 997:
		h.create(board)
	default:
		h.fill(s)
	}
}

func (h *history) db() *core.DB { return (*core.DB)(h.server.db) }

// readAndWrite guards a write with values that it has just read.
func (h *history) readAndWrite(s *sketch) {
	member := h.member()
	line := "LB.WRITE " + s.key + " " + member + h.edits(s.design, s.fields)
	if row := h.send("LB.RANK " + s.key + " " + member); row.Type == casetest.ArrayType {
		for i, f := range s.fields {
			line += h.maybe(50, "EXPECT "+f.Name+" "+cmp.Or(row.Items[2+i].Text, blank(f)))
		}
	}
	h.send(line)
}

// walk reads a page, and at times takes away the row that its cursor marks.
func (h *history) walk(s *sketch) {
	page := h.send(h.page(s))
	s.cursor = "0"
	if page.Type != casetest.ArrayType || page.Items[0].Text == "0" {
		return
	}
	s.cursor, s.cursorTime, s.alteredInWalk = page.Items[0].Text, h.now, false
	rows := page.Items[1].Items
	if h.chance(25) {
		h.send(h.erase(h.member()), h.erase(rows[len(rows)-1].Items[1].Text))
		if h.chance(15) {
			h.restart()
		}
	}
}

// freeze holds a snapshot while the history goes on, so that writes take the
// path that copies, and checks afterwards that none of them shows in it.
func (h *history) freeze() {
	if h.release() {
		return
	}
	snapshot := h.db().Snapshot()
	var early, late bytes.Buffer
	h.server.must(snapshot.Save(&early))
	h.thaw = func() {
		defer snapshot.Release()
		h.server.must(snapshot.Save(&late))
		if !bytes.Equal(early.Bytes(), late.Bytes()) {
			h.t.Fatal("a snapshot has changed while it was held")
		}
	}
}

func (h *history) release() (held bool) {
	if held = h.thaw != nil; held {
		h.thaw()
		h.thaw = nil
	}
	return held
}

// create replaces a board, at times by adopting a sorted set.
func (h *history) create(board int) {
	d, refused := h.define()
	s := &sketch{key: fmt.Sprint("board", board), design: d, former: d, cursor: "0", round: 1, tiedByName: d.has("TIES MEMBER")}
	h.boards[board] = s
	h.send("DEL " + s.key)
	for _, d := range refused {
		h.send("LB.CREATE " + s.key + " " + d.String())
	}
	// It is not specified in which order adopted members join leagues, nor
	// whether a board that takes no writes adopts.
	s.adopted = h.chance(30) && !strings.Contains(d.String(), " SIZE ") && !h.isOver(s) && !h.isAhead(s)
	if s.adopted {
		add := "ZADD " + s.key
		for range h.members {
			add += " " + strings.ReplaceAll(pick(h.generator, pools[s.scoreType()].usual...), ":", "") + " " + h.member()
		}
		h.send(add+h.maybe(10, "0.0000000001 unfit"), s.create())
	}
	if h.send(s.create()+" ADOPT").Type == casetest.ErrorType {
		h.create(board)
		return
	}
	h.learnPeriods(s)
	h.fill(s)
}

// fill writes about as many rows as there are members.
func (h *history) fill(s *sketch) {
	var lines []string
	for range h.members {
		if s.has("TEAMS") && h.chance(50) {
			lines = append(lines, "LB.JOIN "+s.key+" "+h.team()+" "+h.member())
		}
		lines = append(lines, h.write(s))
	}
	h.send(lines...)
}

// passTime moves the clock, and then does what is most likely to catch a
// period that has only just ended.
func (h *history) passTime(s *sketch) {
	if h.members > 100 && h.chance(70) {
		return // let large tables fill
	}
	lines := []string{h.jump()}
	for h.chance(50) {
		lines = append(lines, pick(h.generator, h.erase(h.member()), h.manage(s), h.read(s)))
	}
	h.send(lines...)
	h.learnPeriods(s)
	if h.chance(8) {
		h.restart()
	}
	if h.chance(30) {
		h.send(h.wholeReads(s)...)
	}
	if h.chance(30) {
		h.fill(s)
	}
}

func (h *history) restart() {
	for _, s := range h.boards {
		// The exception that docs/boards.md states under "Walking a board".
		if s.tiedByName && !s.cursorTime.Equal(h.now) {
			s.cursor = "0"
		}
	}
	h.cause(pick(h.generator, crash, cleanRestart))
}
