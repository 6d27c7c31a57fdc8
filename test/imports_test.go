package test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tiebreakdb/tiebreak/"

// linked returns all that a package imports, directly or not, with the module's
// own packages named from its root.
func linked(t *testing.T, pkg string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", module+pkg).Output()
	if err != nil {
		t.Fatalf("go list %s: %v", pkg, err)
	}
	return strings.Fields(strings.ReplaceAll(string(out), module, "./"))
}

func TestImportsRunOneWay(t *testing.T) {
	const bbolt, raft = "go.etcd.io/bbolt", "github.com/hashicorp/raft"
	for pkg, banned := range map[string][]string{
		"internal/db/core": {"./engine"},
		"engine":           {"./persist", "./server", "./cluster", "./internal/net/resp", "./internal/disk/vfs", "net"},
		"persist":          {"./server", "./cluster", "./internal/net/resp", raft},
		"server":           {"./persist", "./cluster", bbolt, raft},
	} {
		for _, dep := range linked(t, pkg) {
			if slices.Contains(banned, dep) {
				t.Errorf("%s links %s", pkg, dep)
			}
		}
	}
}

func TestEngineLinksOneOtherModule(t *testing.T) {
	foreign := slices.DeleteFunc(linked(t, "engine"), func(dep string) bool {
		root, _, _ := strings.Cut(dep, "/")
		return root == "." || !strings.Contains(root, ".")
	})
	if want := []string{"github.com/huandu/skiplist"}; !slices.Equal(foreign, want) {
		t.Errorf("engine links %v, want %v", foreign, want)
	}
}
