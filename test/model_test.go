package test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/model"
)

var histories = flag.Int("histories", 40, "how many random histories TestAgainstModel tries")

// TestAgainstModel sends the same random history to a server and to the naive
// model, and compares every reply. A subtest's name is its seed. With
// -artifacts, a failed history is kept as a case.
func TestAgainstModel(t *testing.T) {
	for seed := range *histories {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), members: 8 + seed%3*6}
			if seed%10 == 9 {
				g.members = 400
			}
			h := &history{t: t, generator: g, server: startInProcess(t, true), model: model.New()}
			if seed%2 == 1 {
				h.server.builds = delayedBuilds()
				h.server.reopen()
			}
			h.client = casetest.Dial(t, h.server.Addr())
			h.run(1000)
		})
	}
}

type history struct {
	*generator
	t          *testing.T
	server     *inProcess
	client     *casetest.Client
	model      *model.Model
	transcript strings.Builder
	thaw       func() // ends the snapshot that is being held, if any
}

// send compares the replies to one pipeline, and returns the last.
func (h *history) send(lines ...string) casetest.Reply {
	h.t.Helper()
	commands := split(lines)
	replies := h.client.Pipeline(commands...)
	for i, got := range replies {
		want := h.model.Expect(commands[i], got)
		fmt.Fprintf(&h.transcript, "%s\n%v\n", casetest.Join(commands[i]), want)
		if !got.Matches(want) {
			path := filepath.Join(h.t.ArtifactDir(), "history.txt")
			h.server.must(os.WriteFile(path, []byte(h.transcript.String()), 0o600))
			for _, s := range h.boards {
				h.t.Log(casetest.Join(strings.Fields(s.create)))
			}
			h.t.Fatalf("%s\n got %v\nwant %v\nThe history is in %s", casetest.Join(commands[i]), got, want, path)
		}
	}
	return replies[len(replies)-1]
}

func (h *history) run(steps int) {
	// Start shortly before a change of the clocks, a new year or a leap day.
	start, err := time.Parse(time.DateOnly, pick(h.generator, "2026-03-05", "2026-09-03", "2026-10-29", "2026-12-28", "2028-02-26"))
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
		h.compareWhole(s)
	}
}

func (h *history) step(board int) {
	s := h.boards[board]
	switch n := h.IntN(1000); {
	case n < 330:
		h.send(h.write(s))
	case n < 430:
		h.send(h.manage(s))
	case n < 720:
		h.send(h.read(s))
	case n < 800:
		h.walk(s)
	case n < 950:
		h.send(h.sortedSet(s))
	case n < 955:
		h.freeze()
	case n < 990:
		h.passTime(s)
	case n < 992:
		h.restart()
	case n < 995:
		h.send(s.create+h.maybe(50, "ADOPT"), h.define(s.key).create)
	case n < 997:
		h.create(board)
	default:
		h.fill(s)
	}
}

func (h *history) db() *core.DB { return (*core.DB)(h.server.db) }

// walk reads a page, and at times takes away the row that its cursor marks.
func (h *history) walk(s *sketch) {
	page := h.send(h.page(s))
	s.cursor = "0"
	if page.Type != casetest.ArrayType || page.Items[0].Text == "0" {
		return
	}
	s.cursor, s.cursorTime = page.Items[0].Text, h.now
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
	s := h.define(fmt.Sprint("board", board))
	h.boards[board] = s
	h.send("DEL " + s.key)
	if h.chance(30) {
		add := "ZADD " + s.key
		for range h.members {
			add += " " + pick(h.generator, pools[s.scoreType].usual...) + " " + h.member()
		}
		h.send(add+h.maybe(10, "0.0000000001 unfit"), s.create)
	}
	if h.send(s.create+" ADOPT").Type == casetest.ErrorType {
		h.create(board)
		return
	}
	h.fill(s)
}

// fill writes about as many rows as there are members.
func (h *history) fill(s *sketch) {
	var lines []string
	for range h.members {
		if s.teams && h.chance(50) {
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
	if h.chance(8) {
		h.restart()
	}
	if h.chance(30) {
		h.compareWhole(s)
	}
	if h.chance(30) {
		h.fill(s)
	}
}

func (h *history) restart() {
	h.release()
	for _, s := range h.boards {
		// The exception that docs/boards.md states under "Walking a board".
		if strings.Contains(s.create, "TIES MEMBER") && !s.cursorTime.Equal(h.now) {
			s.cursor = "0"
		}
	}
	if h.chance(50) {
		h.server.Restart()
		h.transcript.WriteString("@restart\n")
	} else {
		h.server.reopen()
		h.transcript.WriteString("> SAVE\n\"OK\"\n@restart\n")
	}
	h.client = casetest.Dial(h.t, h.server.Addr())
}

// compareWhole reads every row of the latest periods.
func (h *history) compareWhole(s *sketch) {
	lines := []string{"LB.PERIODS " + s.key, "ZSCAN " + s.key + " 0 COUNT 100000"}
	for _, unit := range s.units {
		for _, period := range []string{unit, unit + ":-1", unit + ":-2"} {
			top := "LB.TOP " + s.key + " -1 WITHPREVIOUS PERIOD " + period
			if s.teams {
				lines = append(lines, top+" TEAMS", top+" WITHTEAM", top+" TEAM "+h.team())
			} else {
				lines = append(lines, top)
			}
		}
	}
	h.send(lines...)
}
