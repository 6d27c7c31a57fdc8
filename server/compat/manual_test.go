package compat_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// manualSection returns the text under a heading of the page for Redis's users.
func manualSection(t *testing.T, heading string) string {
	page, err := os.ReadFile("../../docs/from-redis.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, found := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), "# "+heading+"\n")
	if !found {
		t.Fatalf("the manual has no heading %q", heading)
	}
	section, _, _ = strings.Cut(section, "\n##")
	return section
}

// commandsIn returns the names of a server's commands in some groups of
// COMMAND DOCS, in upper case and in order.
func commandsIn(c *servertest.Client, groups ...string) (names []string) {
	for command := range slices.Chunk(c.Do("COMMAND", "DOCS").Items, 2) {
		for field := range slices.Chunk(command[1].Items, 2) {
			if field[0].Text == "group" && slices.Contains(groups, field[1].Text) {
				names = append(names, strings.ToUpper(command[0].Text))
			}
		}
	}
	slices.Sort(names)
	return names
}

var dataGroups = []string{"sorted-set", "hash", "set", "string", "generic", "transactions"}

func TestManualListsTheCommandsOffered(t *testing.T) {
	s := newSession(t)
	var listed []string
	for _, name := range regexp.MustCompile("`([A-Z_]+)`").FindAllStringSubmatch(manualSection(t, "Supported commands"), -1) {
		listed = append(listed, name[1])
	}
	slices.Sort(listed)
	offered := commandsIn(s.Client, append(dataGroups, "connection", "server", "sentinel", "pubsub", "scripting")...)
	offered = slices.DeleteFunc(offered, func(name string) bool { return strings.HasPrefix(name, "LB.") })
	if !slices.Equal(listed, offered) {
		t.Errorf("the manual lists\n%s\nand the server offers\n%s", listed, offered)
	}
}

func TestEverySortedSetCommandIsOffered(t *testing.T) {
	want := commandsIn(servertest.Dial(t, redistest.Start(t)), "sorted-set")
	if got := commandsIn(newSession(t).Client, "sorted-set"); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("the server offers\n%s\nand Redis\n%s", got, want)
	}
}

func TestEveryDataCommandIsComparedWithRedis(t *testing.T) {
	var drawn []string
	for _, template := range slices.Concat(templates, rareTemplates) {
		if template[0] == "=" {
			template = template[1:]
		}
		drawn = append(drawn, strings.Split(template[0], "|")...)
	}
	for _, name := range commandsIn(newSession(t).Client, dataGroups...) {
		if !slices.Contains(drawn, name) {
			t.Errorf("no template draws %s", name)
		}
	}
}

// The manual's examples are replayed on our server elsewhere. This one also
// makes a claim about Redis.
func TestPackedScoresMisorderOnRedis(t *testing.T) {
	pack := func(score, average, count int64) int64 { return score<<48 | (1<<31-1-average)<<16 | (1000 - count) }
	ann, bob := pack(32, 10, 3), pack(32, 10, 4)
	add := fmt.Sprintf("ZADD packed %d ann %d bob", ann, bob)
	const list = "ZREVRANGE packed 0 -1 WITHSCORES"
	misordered := fmt.Sprintf(`["bob","%d","ann","%[1]d"]`, bob)
	example := fmt.Sprintf("> %s\n2\n> %s\n%s\n", add, list, misordered)
	if !strings.Contains(manualSection(t, "Bit fields in the score"), example) {
		t.Errorf("the manual does not show\n%s", example)
	}

	redis := session{servertest.Dial(t, redistest.Start(t)), t}
	redis.expect(add, "2")
	redis.expect(list, misordered)
}
