package test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

var (
	shrinkFor = flag.Duration("shrink", 20*time.Second, "how long TestAgainstModel tries to shorten a failed history")
	echo      = flag.Bool("echo", false, "print each command of TestAgainstModel before it is sent, to see what crashes a server")
)

// A step is a command and its replies, or an event.
type step struct {
	event     event
	command   []string
	pipeline  int // the same for commands that were sent together
	got, want casetest.Reply
}

// An event is something other than a command that happens to the server. Its
// text stands for it in a case.
type event string

const (
	crash        event = "@restart"
	cleanRestart event = "> SAVE\n\"OK\"\n@restart"
	snapshot     event = "# A snapshot is taken or released here."
)

func asCase(steps []step) string {
	var text strings.Builder
	for _, s := range steps {
		if s.event != "" {
			fmt.Fprintln(&text, s.event)
		} else {
			fmt.Fprintf(&text, "%s\n%v\n", casetest.Join(s.command), s.want)
		}
	}
	return text.String()
}

// exchange sends a pipeline, and reports whether the model agrees with every
// reply. If not, the history's last step is the first that differs.
func (h *history) exchange(commands [][]string) bool {
	if *echo {
		for _, command := range commands {
			fmt.Println(casetest.Join(command))
		}
	}
	pipeline := len(h.steps)
	for i, got := range h.client.Pipeline(commands...) {
		want := h.model.Expect(commands[i], got)
		h.steps = append(h.steps, step{command: commands[i], pipeline: pipeline, got: got, want: want})
		if !got.Matches(want) {
			return false
		}
	}
	return true
}

func last(steps []step) step { return steps[len(steps)-1] }

// fail ends the test with the shortest history that it finds to fail alike.
func (h *history) fail() {
	h.t.Helper()
	path := filepath.Join(h.t.ArtifactDir(), "history.txt")
	h.server.must(os.WriteFile(path, []byte(asCase(h.steps)), 0o600))
	h.release()
	s := &shrinker{history: h, shortest: h.steps, deadline: time.Now().Add(*shrinkFor)}
	s.dropAll(func(st step) bool { return st.want.Type == casetest.ErrorType })
	s.dropAll(func(st step) bool { return st.event == "" && readPattern.MatchString(st.command[0]) })
	s.dropAll(func(st step) bool { return st.event != "" })
	s.dropByWord()
	s.dropSteps()
	s.dropClauses()
	s.dropSteps()
	shown := s.shortest[max(0, len(s.shortest)-60):]
	h.t.Fatalf("The last %d steps of %d, shortened from %d, with the model's replies:\n%sThe server's last reply was\n%v\nWith -artifacts, all are kept in %s",
		len(shown), len(s.shortest), len(h.steps), asCase(shown), last(shown).got, path)
}

// A shrinker leaves out parts of a failed history for as long as it still fails.
// The first step stays: it sets the clock, and without it the model would go
// through every period since 1970.
type shrinker struct {
	history  *history
	shortest []step
	deadline time.Time
}

var readPattern = regexp.MustCompile(`^(LB\.(TOP|RANK|STANDINGS|AROUND|AMONG|COUNT|INFO|PERIODS|GROUPS|PLACE|PAGE)|Z(REV)?RAN.*|Z(M?SCORE|CARD|COUNT|SCAN))$`)

// dropAll tries the history without some of the steps between its ends.
func (s *shrinker) dropAll(unwanted func(step) bool) {
	var steps []step
	for i, st := range s.shortest {
		if i == 0 || i == len(s.shortest)-1 || !unwanted(st) {
			steps = append(steps, st)
		}
	}
	if len(steps) < len(s.shortest) {
		s.try(steps)
	}
}

// dropByWord tries the history without each command, key and member.
func (s *shrinker) dropByWord() {
	counts := map[string]int{}
	for _, st := range s.shortest {
		for _, word := range st.command[:min(3, len(st.command))] {
			counts[word]++
		}
	}
	for _, word := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return counts[b] - counts[a] }) {
		if counts[word] > 2 {
			s.dropAll(func(st step) bool { return slices.Contains(st.command[:min(3, len(st.command))], word) })
		}
	}
}

func (s *shrinker) dropSteps() {
	for size := len(s.shortest) / 2; size > 0; size /= 2 {
		for end := len(s.shortest) - 1; end > 1; end = min(end-size, len(s.shortest)-1) {
			s.try(slices.Delete(slices.Clone(s.shortest), max(1, end-size), end))
		}
	}
}

var keyword = regexp.MustCompile(`^[A-Z]{2,}$`)

// dropClauses takes a clause to run from a keyword up to any of the next few.
func (s *shrinker) dropClauses() {
	for i := 0; i < len(s.shortest) && time.Now().Before(s.deadline); i++ {
		for from := len(s.shortest[i].command) - 1; from > 1; from-- {
			for to := from + 1; to <= from+6; to++ {
				if s.isClause(i, from, to) && s.tryWithout(i, from, to) {
					break
				}
			}
		}
	}
}

func (s *shrinker) isClause(i, from, to int) bool {
	if i >= len(s.shortest) || to > len(s.shortest[i].command) {
		return false
	}
	command := s.shortest[i].command
	return keyword.MatchString(command[from]) && (to == len(command) || keyword.MatchString(command[to]))
}

func (s *shrinker) tryWithout(i, from, to int) bool {
	steps := slices.Clone(s.shortest)
	steps[i].command = slices.Delete(slices.Clone(steps[i].command), from, to)
	return s.try(steps)
}

// try keeps the steps up to the first that fails, if that is the same command
// with the same types of reply.
func (s *shrinker) try(steps []step) bool {
	if time.Now().After(s.deadline) {
		return false
	}
	h := startHistory(s.history.t, nil, s.history.delayBuilds)
	defer h.server.stop()
	defer h.release()
	if agreed := h.replay(steps); agreed {
		return false
	}
	was, is := last(s.shortest), last(h.steps)
	if was.command[0] != is.command[0] || was.got.Type != is.got.Type || was.want.Type != is.want.Type {
		return false
	}
	s.shortest = h.steps
	return true
}

// replay goes through the steps, with the cursors that this server gives, and
// reports whether the model agrees. It skips a page whose walk has not begun.
func (h *history) replay(steps []step) (agreed bool) {
	pages := map[string]step{} // the latest of each key
	for len(steps) > 0 {
		first := steps[0]
		if first.event != "" {
			h.cause(first.event)
			steps = steps[1:]
			continue
		}
		var commands [][]string
		for ; len(steps) > 0 && steps[0].event == "" && steps[0].pipeline == first.pipeline; steps = steps[1:] {
			commands = append(commands, slices.Clone(steps[0].command))
		}
		page := commands[0]
		if page[0] == "LB.PAGE" && page[2] != "0" {
			latest := pages[page[1]]
			if latest.got.Type != casetest.ArrayType || latest.got.Items[0].Text == "0" || !slices.Equal(latest.command[4:], page[4:]) {
				continue
			}
			page[2] = latest.got.Items[0].Text
		}
		if !h.exchange(commands) {
			return false
		}
		if page[0] == "LB.PAGE" {
			pages[page[1]] = last(h.steps)
		}
	}
	return true
}
