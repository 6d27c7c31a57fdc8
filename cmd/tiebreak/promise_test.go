package main

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/tiebreakdb/tiebreak/internal/testing/listing"
)

func TestReleasedFlags(t *testing.T) {
	current := listing.Listing{}
	for _, command := range newParser().Model.Leaves(true) {
		listCommand(current, command)
	}
	listing.Hold(t, "flags.txt", current)
}

func listCommand(l listing.Listing, command *kong.Node) {
	var required []string // as one word, so that it cannot grow
	for _, argument := range command.Positional {
		l.Add(command.Path() + " <" + argument.Name + ">")
		if argument.Required {
			required = append(required, argument.Name)
		}
	}
	for _, flag := range command.Flags {
		l.Add(command.Path()+" --"+flag.Name, flagWords(flag)...)
		if flag.Required {
			required = append(required, "--"+flag.Name)
		}
	}
	l.Add(command.Path(), "requires="+strings.Join(required, ","))
}

func flagWords(flag *kong.Flag) []string {
	words := []string{"default=" + flag.Default}
	if flag.IsBool() {
		words = []string{"switch"}
	}
	for _, variable := range flag.Envs {
		words = append(words, "$"+variable)
	}
	for _, choice := range flag.EnumSlice() {
		if choice != "" {
			words = append(words, "takes="+choice)
		}
	}
	return words
}
