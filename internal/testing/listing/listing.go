// Package listing holds the program to what its releases offered.
//
// A listing is a text file with a line for each thing that was released, such
// as a command: its name, a colon, and words for what callers may rely on. A
// later version may add lines and words, but must keep those that are there.
// The word "3+" stands for every number from 3 up.
package listing

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// folder has the listings of each release, in v1, v2 and so on.
const folder = "testdata/released"

var renew = flag.String("renew", "", "write the listings of this release, such as v2, if those of the earlier ones hold")

// A Listing has the words of each thing, by its name.
type Listing map[string][]string

// Add lists a thing, and those of the words that it does not have yet.
func (l Listing) Add(name string, words ...string) {
	all := l[name]
	for _, word := range words {
		if !slices.Contains(all, word) {
			all = append(all, word)
		}
	}
	l[name] = all
}

// String returns the listing as a file holds it.
func (l Listing) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(l)) {
		text.WriteString(strings.TrimSpace(name+": "+strings.Join(l[name], " ")) + "\n")
	}
	return text.String()
}

func parse(text string) Listing {
	l := Listing{}
	for line := range strings.Lines(text) {
		name, words, _ := strings.Cut(line, ":")
		l.Add(name, strings.Fields(words)...)
	}
	return l
}

// Hold fails the test if current lacks something that a release's file of that name lists.
func Hold(t *testing.T, file string, current Listing) {
	t.Helper()
	for _, release := range Releases(t) {
		for _, loss := range losses(parse(Read(t, release, file)), current) {
			t.Errorf("%s, which breaks a promise of %s", loss, path(release, file))
		}
	}
	Renew(t, file, current.String())
}

func path(release, file string) string { return filepath.Join(folder, release, file) }

// Releases returns the releases whose listings must hold: all but the one that -renew names.
func Releases(t *testing.T) (releases []string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.Name() != *renew {
			releases = append(releases, entry.Name())
		}
	}
	if next := fmt.Sprint("v", len(releases)+1); len(releases) == 0 || *renew != "" && *renew != next {
		t.Fatalf("%s must have an earlier release, and -renew takes only the newest or the next, not %q", folder, *renew)
	}
	return releases
}

// Read returns the text of a release's file.
func Read(t *testing.T, release, file string) string {
	t.Helper()
	text, err := os.ReadFile(path(release, file))
	if err != nil || len(text) == 0 {
		t.Fatalf("the listing %s is empty or cannot be read: %v", path(release, file), err)
	}
	return string(text)
}

// Renew writes a file of the release that -renew names, if any, unless the test has failed.
func Renew(t *testing.T, file, text string) {
	t.Helper()
	if *renew == "" || t.Failed() {
		return
	}
	if err := os.MkdirAll(path(*renew, ""), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path(*renew, file), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func losses(released, current Listing) (lost []string) {
	for _, name := range slices.Sorted(maps.Keys(released)) {
		words, kept := current[name]
		if !kept {
			lost = append(lost, name+" is gone")
			continue
		}
		for _, promised := range released[name] {
			if !slices.ContainsFunc(words, func(word string) bool { return covers(word, promised) }) {
				lost = append(lost, name+" has lost "+promised)
			}
		}
	}
	return lost
}

// covers reports whether a word promises all that another does.
func covers(word, promised string) bool {
	digits, open := strings.CutSuffix(word, "+")
	least, err := strconv.Atoi(digits)
	if !open || err != nil {
		return word == promised
	}
	n, err := strconv.Atoi(strings.TrimSuffix(promised, "+"))
	return err == nil && n >= least
}
