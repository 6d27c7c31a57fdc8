// Package listing holds the program to what its last release offered.
//
// A listing is a text file with a line for each thing that was released, such
// as a command: its name, a colon, and words for what callers may rely on. A
// later version may add lines and words, but must keep those that are there.
// The word "3+" stands for every number from 3 up.
package listing

import (
	"flag"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var renew = flag.Bool("renew", false, "write the listings of what is released anew, if they still hold")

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

// Hold fails the test if current lacks something that the file at path lists.
func Hold(t *testing.T, path string, current Listing) {
	t.Helper()
	for _, loss := range losses(parse(Read(t, path)), current) {
		t.Errorf("%s, which breaks a promise of %s", loss, path)
	}
	Renew(t, path, current.String())
}

// Read returns the text of a listing's file.
func Read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil || len(text) == 0 {
		t.Fatalf("the listing %s is empty or cannot be read: %v", path, err)
	}
	return string(text)
}

// Renew replaces a listing's file under the flag -renew, unless the test has failed.
func Renew(t *testing.T, path, text string) {
	t.Helper()
	if !*renew || t.Failed() {
		return
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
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
