package main

import (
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
