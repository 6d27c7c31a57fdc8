package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/history"
)

// listRecords prints one line for each record. Damage goes to standard error, so
// that it is seen also when the list is piped to grep.
func listRecords(h *history.History) error {
	out := bufio.NewWriter(os.Stdout)
	var last history.Point
	err := h.List(func(at history.Point, batches []*core.Batch) error {
		last = at
		when := time.UnixMilli(at.Time).UTC().Format("2006-01-02T15:04:05.000Z")
		_, err := fmt.Fprintf(out, "%d  %s  %s\n", at.Record, when, describeRecord(batches))
		return err
	})
	if err = cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	for _, f := range h.Faults() {
		fmt.Fprintln(os.Stderr, "tiebreak: damaged:", f)
	}
	switch {
	case last.Record == 0:
		fmt.Fprintln(os.Stderr, "tiebreak: the log has no records")
	case !h.IsEnd(last):
		fmt.Fprintf(os.Stderr, "tiebreak: records after %d may be missing from the list\n", last.Record)
	}
	return nil
}

// describeRecord names a record's commands. One that repeats is named once, with a count.
func describeRecord(batches []*core.Batch) string {
	var commands []string
	for _, b := range batches {
		for _, step := range b.Steps {
			commands = append(commands, describeStep(step))
		}
	}
	switch {
	case len(batches) == 0:
		return "(cluster business)"
	case len(commands) == 0:
		return "(time passes)"
	}
	var parts []string
	for len(commands) > 0 {
		n := 1
		for n < len(commands) && commands[n] == commands[0] {
			n++
		}
		part := commands[0]
		if n > 1 {
			part += fmt.Sprintf(" (%d times)", n)
		}
		parts, commands = append(parts, part), commands[n:]
	}
	return strings.Join(parts, "; ")
}

func describeStep(step core.Step) string {
	summary := step.Op.Summary()
	words := []string{summary.Command}
	for _, key := range summary.Keys {
		words = append(words, quoteKey(key))
	}
	if step.Space != 0 {
		words = append(words, fmt.Sprintf("(database %d)", step.Space))
	}
	return strings.Join(words, " ")
}

var plainKey = regexp.MustCompile(`^[\w:./{}-]+$`)

// quoteKey keeps a key from passing for another command, another line or a
// terminal's escape sequence.
func quoteKey(key []byte) string {
	if plainKey.Match(key) {
		return string(key)
	}
	return strconv.Quote(string(key))
}
