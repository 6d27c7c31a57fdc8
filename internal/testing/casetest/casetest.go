// Package casetest replays cases, which are conversations with a server, over a
// real connection. A case is text:
//
//	# A comment.
//	> LB.WRITE arena "ann lee" SET score 100
//	1
//	@restart
//	> LB.TOP arena 1
//	[[1,"ann lee","100"]]
//	> LB.TOP arena 0
//	error: count
//
// A command is split as a shell would split it. Its RESP2 reply follows as
// JSON, which may run over several lines, or as "error:" and words that the
// error must contain, in any letter case. Within an array, an error is
// {"error":"words"}. @restart kills the server with no warning, and starts it
// on the same directory.
package casetest

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// A Case is one conversation with a server that starts empty.
type Case struct {
	path  string
	steps []step
}

// A step is a command and its reply or, with no command, a restart.
type step struct {
	line    int
	command []string
	want    Reply
}

// A Server is what a case talks to.
type Server interface {
	Addr() string
	// Restart ends the server as a crash would, and starts it again.
	Restart()
}

// Load reads a case from a file. Of a Markdown page it reads the fences marked
// "tiebreak", in order, as one case.
func Load(tb testing.TB, path string) *Case {
	tb.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	c, err := parse(path, string(text))
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

// Empty reports whether the case has nothing to replay.
func (c *Case) Empty() bool { return len(c.steps) == 0 }

// Restarts reports whether the case has a @restart.
func (c *Case) Restarts() bool {
	return slices.ContainsFunc(c.steps, func(s step) bool { return s.command == nil })
}

// SetsClock reports whether the case needs a server with a manual clock.
func (c *Case) SetsClock() bool {
	return slices.ContainsFunc(c.steps, func(s step) bool {
		return s.command != nil && strings.EqualFold(s.command[0], "LB.CLOCK")
	})
}

// Commands returns the commands of the case.
func (c *Case) Commands() (commands [][]string) {
	for _, s := range c.steps {
		if s.command != nil {
			commands = append(commands, s.command)
		}
	}
	return commands
}

// Replay holds the conversation, and reports each reply that differs.
func (c *Case) Replay(tb testing.TB, server Server) {
	tb.Helper()
	c.ReplayTo(tb, func() Talker { return Dial(tb, server.Addr()) }, server.Restart)
}

// A Talker answers commands.
type Talker interface {
	Do(command ...string) Reply
}

// ReplayTo is Replay with any Talker. It calls connect first, and after each restart.
func (c *Case) ReplayTo(tb testing.TB, connect func() Talker, restart func()) {
	tb.Helper()
	client := connect()
	for _, s := range c.steps {
		if s.command == nil {
			restart()
			client = connect()
		} else if got := client.Do(s.command...); !got.Matches(s.want) {
			tb.Errorf("%s:%d: %s\n got %v\nwant %v", c.path, s.line, Join(s.command), got, s.want)
		}
	}
}

func parse(path, text string) (*Case, error) {
	lines := strings.Split(text, "\n")
	if strings.HasSuffix(path, ".md") {
		blankOutProse(lines)
	}
	c := &Case{path: path}
	for i := 0; i < len(lines); i++ {
		line, s := strings.TrimSpace(lines[i]), step{line: i + 1}
		if line == "" || line[0] == '#' {
			continue
		}
		if line != "@restart" {
			var reply string
			for ; i+1 < len(lines) && isReply(lines[i+1]); i++ {
				reply += lines[i+1]
			}
			if err := s.parse(line, strings.TrimSpace(reply)); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, s.line, err)
			}
		}
		c.steps = append(c.steps, s)
	}
	return c, nil
}

// blankOutProse empties the lines outside "tiebreak" fences, so that the rest
// keep their numbers.
func blankOutProse(lines []string) {
	inside := false
	for i, line := range lines {
		if info, fence := strings.CutPrefix(strings.TrimSpace(line), "```"); fence {
			inside, lines[i] = info == "tiebreak", ""
		} else if !inside {
			lines[i] = ""
		}
	}
}

func isReply(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && !strings.ContainsAny(line[:1], ">#@")
}

func (s *step) parse(line, reply string) (err error) {
	command, ok := strings.CutPrefix(line, "> ")
	if !ok {
		return errors.New(`a command must start with "> "`)
	}
	s.command, err = Split(command)
	if err != nil {
		return err
	}
	s.want, err = parseReply(reply)
	return err
}
