package test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tiebreakdb/tiebreak/"

// restsOn lists, for each layer, the layers directly below it. A package may
// import its own layer and any that this table leads to. A layer is a folder at
// the root or in internal/, and the packages that lie loose in internal/ are
// the layer "leaves".
var restsOn = map[string][]string{
	"leaves":  nil,
	"rows":    {"leaves"},
	"value":   {"rows"},
	"db":      {"value"},
	"net":     {"rows"},
	"command": {"db", "net"},
	"disk":    {"db"},
	"raft":    {"disk"},
	"http":    {"command"},
	"tool":    {"value", "net"},
	"engine":  {"db"},
	"persist": {"engine", "command", "disk"},
	"cluster": {"engine", "command", "raft"},
	"server":  {"engine", "command", "disk"},
	"cmd":     {"server", "persist", "cluster", "http", "tool"},
	"testing": {"cmd"},
	"bench":   {"testing"},
	"test":    {"testing"},
}

// layerOf returns the layer of a package that is named from the module's root.
func layerOf(pkg string) string {
	path, internal := strings.CutPrefix(pkg, "internal/")
	folder, _, nested := strings.Cut(path, "/")
	if _, listed := restsOn[folder]; internal && !nested && !listed {
		return "leaves"
	}
	return folder
}

func mayImport(from, to string) bool {
	return from == to || slices.ContainsFunc(restsOn[from], func(below string) bool { return mayImport(below, to) })
}

// goList returns the lines that go list prints, with the module's own packages
// written as ./path.
func goList(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatalf("go list %v: %v", args, err)
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(out), module, "./")), "\n")
}

func TestImportsRunDownward(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...") {
		packages := strings.Fields(line)
		from := layerOf(strings.TrimPrefix(packages[0], "./"))
		if _, listed := restsOn[from]; !listed {
			t.Errorf("%s is in no layer", packages[0])
		}
		for _, imported := range packages[1:] {
			if path, ours := strings.CutPrefix(imported, "./"); ours && !mayImport(from, layerOf(path)) {
				t.Errorf("%s imports %s, but layer %s does not rest on %s", packages[0], imported, from, layerOf(path))
			}
		}
	}
}

// A program that embeds one package should not pay for the others' dependencies.
func TestPackagesLinkOnlyWhatTheyNeed(t *testing.T) {
	const bbolt, raft = "go.etcd.io/bbolt", "github.com/hashicorp/raft"
	for pkg, banned := range map[string][]string{
		"engine":           {"net"},
		"internal/command": {"./internal/net/socket"},
		"persist":          {"./internal/net/socket", raft},
		"server":           {"net/http", bbolt, raft},
	} {
		for _, dep := range goList(t, "-e", "-deps", module+pkg) {
			if slices.Contains(banned, dep) {
				t.Errorf("%s links %s", pkg, dep)
			}
		}
	}
}

func TestEngineLinksOneOtherModule(t *testing.T) {
	foreign := slices.DeleteFunc(goList(t, "-deps", module+"engine"), func(dep string) bool {
		root, _, _ := strings.Cut(dep, "/")
		return root == "." || !strings.Contains(root, ".")
	})
	if want := []string{"github.com/huandu/skiplist"}; !slices.Equal(foreign, want) {
		t.Errorf("engine links %v, want %v", foreign, want)
	}
}
