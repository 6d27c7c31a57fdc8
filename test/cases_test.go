package test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

func glob(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s (%v)", pattern, err)
	}
	return paths
}

// manual returns the paths of the README and of the pages.
func manual(t *testing.T) []string {
	return slices.Concat(glob(t, "../*.md"), glob(t, "../docs/*.md"))
}

// TestCases replays the cases and the manual's examples. Those with a restart
// also run against the real program, which is really killed.
func TestCases(t *testing.T) {
	program := casetest.Build(t)
	for _, path := range slices.Concat(glob(t, "testdata/*/*.txt"), manual(t)) {
		c := casetest.Load(t, path)
		if c.Empty() {
			continue
		}
		name := strings.TrimPrefix(strings.TrimPrefix(filepath.ToSlash(path), "testdata/"), "../")
		t.Run(name, func(t *testing.T) {
			c.Replay(t, startInProcess(t, c.SetsClock()))
			if !c.Restarts() || t.Failed() {
				return
			}
			var flags []string
			if c.SetsClock() {
				flags = []string{"--manual-clock"}
			}
			c.Replay(t, casetest.Serve(t, program, flags...))
		})
	}
}
