package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEverySubcommandHasExamplesThatParse(t *testing.T) {
	for _, command := range newParser().Model.Children {
		help := command.Detail
		for _, sub := range command.Children {
			help += "\n" + sub.Detail
		}
		shown := false
		for line := range strings.Lines(strings.ReplaceAll(help, "\\\n", "")) {
			line, _, _ = strings.Cut(line, " > ")
			words := strings.Fields(line)
			if len(words) < 2 || words[0] != "tiebreak" {
				continue
			}
			shown = shown || words[1] == command.Name
			if _, err := newParser().Parse(words[1:]); err != nil {
				t.Errorf("%s: %v", strings.Join(words, " "), err)
			}
		}
		if !shown {
			t.Errorf("the help of %s has no example", command.Name)
		}
	}
}

// TestManualAndHelpHaveTheSameFlags looks for each flag anywhere in the manual, and
// for each flag that starts a row of one of its tables in the help.
func TestManualAndHelpHaveTheSameFlags(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	var manual string
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		manual += string(text)
	}
	mentioned := regexp.MustCompile(`--[a-z-]+`).FindAllString(manual, -1)
	var flags []string
	for _, command := range newParser().Model.Leaves(true) {
		for _, flag := range command.Flags {
			flags = append(flags, "--"+flag.Name)
			if !slices.Contains(mentioned, "--"+flag.Name) {
				t.Errorf("the manual lacks %s --%s", command.Path(), flag.Name)
			}
		}
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `(--[a-z-]+)").FindAllStringSubmatch(manual, -1) {
		if !slices.Contains(flags, row[1]) {
			t.Errorf("the manual has %s, and no subcommand does", row[1])
		}
	}
}
