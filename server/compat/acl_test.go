package compat_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// categories returns a command's ACL categories, or false if it is unknown.
func categories(c *servertest.Client, name string) (names []string, known bool) {
	info := c.Do("COMMAND", "INFO", name).Items[0]
	if info.Null {
		return nil, false
	}
	for _, category := range info.Items[6].Items {
		names = append(names, category.Text)
	}
	return names, true
}

func TestCommandsHaveTheCategoriesOfRedis(t *testing.T) {
	ours, redis := newSession(t).Client, servertest.Dial(t, redistest.Start(t))
	for _, name := range ours.Do("COMMAND", "LIST").Items {
		want, known := categories(redis, name.Text)
		if got, _ := categories(ours, name.Text); known && !slices.Equal(got, want) {
			t.Errorf("%s: got %s, want %s", name.Text, got, want)
		}
	}
}

func TestCategoriesOfBoardCommands(t *testing.T) {
	ours := newSession(t).Client
	dangerous := []string{"lb.erase", "lb.clock", "lb.backup", "lb.cluster", "lb.template", "lb.alter", "lb.amend", "lb.next"}
	for _, item := range ours.Do("COMMAND", "LIST", "FILTERBY", "PATTERN", "lb.*").Items {
		name, subcommand, _ := strings.Cut(item.Text, "|")
		got, _ := categories(ours, item.Text)
		has := func(category string) bool { return slices.Contains(got, category) }
		if _, hasSubcommands := categories(ours, item.Text+"|help"); hasSubcommands || subcommand == "help" {
			continue
		}
		if !has("@board") || !has("@read") && !has("@write") || has("@dangerous") != slices.Contains(dangerous, name) {
			t.Errorf("%s has %s", item.Text, got)
		}
	}
}

// keysInRedis returns the keys of a command, with the access that Redis's users need.
func keysInRedis(redis *servertest.Client, words []string) (keys []command.Key) {
	reply := redis.Do(append([]string{"COMMAND", "GETKEYSANDFLAGS"}, words...)...)
	for _, item := range reply.Items {
		key := command.Key{Name: []byte(item.Items[0].Text)}
		for _, flag := range item.Items[1].Items {
			switch flag.Text {
			case "access":
				key.Access |= command.Read
			case "insert", "update", "delete":
				key.Access |= command.Written
			}
		}
		keys = append(keys, key)
	}
	return keys
}

func TestKeysAreReadAndWrittenAsInRedis(t *testing.T) {
	redis, table, g := servertest.Dial(t, redistest.Start(t)), command.NewTable(), newGenerator(3)
	compared := map[*command.Command]int{}
	for range 30_000 {
		words := g.command()
		var args [][]byte
		for _, word := range words {
			args = append(args, []byte(word))
		}
		cmd, err := table.Find(args)
		if err != nil || !cmd.Accepts(len(args)) || compared[cmd] >= 30 {
			continue
		}
		// Redis finds keys in some calls that it refuses for their number of keys.
		got, valid := cmd.AppendKeys(nil, args)
		if !valid {
			continue
		}
		compared[cmd]++
		want := keysInRedis(redis, words)
		same := func(a, b command.Key) bool { return bytes.Equal(a.Name, b.Name) && a.Access == b.Access }
		if !slices.EqualFunc(got, want, same) {
			t.Errorf("%q: got %v, want %v", words, got, want)
		}
	}
	for _, cmd := range table.All() {
		if cmd.Keys != nil && cmd.ACL&acl.Board == 0 && cmd.FullName != "memory|usage" && compared[cmd] == 0 {
			t.Errorf("%s was never compared", cmd.FullName)
		}
	}
}
