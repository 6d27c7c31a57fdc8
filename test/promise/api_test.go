package promise

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"

	"github.com/tiebreakdb/tiebreak/internal/testing/listing"
)

const module = "github.com/tiebreakdb/tiebreak/"

var publicPackages = []string{module + "engine", module + "server", module + "persist", module + "cluster"}

func apiListing(pkg string) string { return "api-" + path.Base(pkg) + ".txt" }

func TestReleasedGoAPI(t *testing.T) {
	compiled := compiledPackages(t)
	current := declarationsOf(t, compiled, publicPackages...)
	for _, release := range listing.Releases(t) {
		released := map[string]string{}
		for _, pkg := range publicPackages {
			released[pkg] = listing.Read(t, release, apiListing(pkg))
		}
		for _, change := range incompatibilities(t, compiled, released, current) {
			t.Errorf("%s, which breaks a promise of %s", change, release)
		}
	}
	for pkg, source := range current {
		listing.Renew(t, apiListing(pkg), source)
	}
}

func TestOnlyIncompatibleChangesOfAGoAPIAreFound(t *testing.T) {
	const public, internal = "m/public", "m/internal/rows"
	const before = `
		package rows
		type Row struct { Rank int; secret int }
		func (Row) Get(field string) int
		const Most = 10
	---
		package public
		import "m/internal/rows"
		type Row = rows.Row
		const Most = rows.Most
		type Operand interface{ ~int | ~string }
		type Option func(*config)
		type config struct{ size int }
		func Top(count int) []rows.Row`
	declared := func(t *testing.T, text string) map[string]string {
		inner, outer, _ := strings.Cut(text, "---")
		return declarationsOf(t, fromSource(map[string]string{internal: inner, public: outer}, nil), public)
	}
	for _, c := range []struct {
		name    string
		replace []string
		want    string
	}{
		{"an internal type is renamed", []string{"type Row struct", "type Line struct", "(Row)", "(Line)", "rows.Row", "rows.Line"}, ""},
		{"an alias becomes a type", []string{"type Row = rows.Row", "type Row struct{ Rank int }; func (Row) Get(string) int", "[]rows.Row", "[]Row"}, ""},
		{"fields are added", []string{"secret int", "Team string", "size int", "sizes []int"}, ""},
		{"a constraint widens", []string{"~string", "~string | ~bool"}, ""},
		{"a function goes", []string{"Top", "First"}, "Top: removed"},
		{"a parameter changes", []string{"count int", "count int64"}, "Top: changed"},
		{"a field changes behind an alias", []string{"Rank int", "Rank uint"}, "Row.Rank: changed"},
		{"a method needs a pointer", []string{"(Row)", "(*Row)"}, "Get: removed"},
		{"a struct cannot be compared", []string{"secret int", "secret []int"}, "comparable"},
		{"a constant changes", []string{"10", "11"}, "Most: value changed"},
		{"a constraint narrows", []string{"~int | ", ""}, "Operand: admits fewer types"},
	} {
		t.Run(c.name, func(t *testing.T) {
			after := strings.NewReplacer(c.replace...).Replace(before)
			got := strings.Join(incompatibilities(t, nil, declared(t, before), declared(t, after)), "\n")
			if !strings.Contains(got, c.want) || c.want == "" && got != "" {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// incompatibilities compares two sets of declarations, whose other imports come from rest.
func incompatibilities(t *testing.T, rest types.Importer, released, current map[string]string) (found []string) {
	t.Helper()
	releasedPackages, currentPackages := fromSource(released, rest), fromSource(current, rest)
	for _, name := range slices.Sorted(maps.Keys(released)) {
		before, after := mustImport(t, releasedPackages, name), mustImport(t, currentPackages, name)
		for _, change := range apidiff.Changes(before, after).Changes {
			if !change.Compatible {
				found = append(found, before.Name()+": "+change.Message)
			}
		}
		for _, object := range objects(before) {
			if narrowed(object, after.Scope().Lookup(object.Name())) {
				found = append(found, before.Name()+": "+object.Name()+": admits fewer types")
			}
		}
	}
	return found
}

// narrowed reports whether a constraint has lost a type, which apidiff does not see.
func narrowed(before, after types.Object) bool {
	if after == nil {
		return false
	}
	constraint, ok := after.Type().Underlying().(*types.Interface)
	return ok && !constraint.IsMethodSet() && !types.Implements(before.Type(), constraint)
}

func declarationsOf(t *testing.T, from types.Importer, paths ...string) map[string]string {
	t.Helper()
	var packages []*types.Package
	for _, name := range paths {
		packages = append(packages, mustImport(t, from, name))
	}
	sources, err := declarations(packages)
	if err != nil {
		t.Fatal(err)
	}
	return sources
}

func mustImport(t *testing.T, from types.Importer, name string) *types.Package {
	t.Helper()
	pkg, err := from.Import(name)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

// compiledPackages imports the public packages, and all that they use, as the compiler left them.
func compiledPackages(t *testing.T) types.Importer {
	t.Helper()
	arguments := append([]string{"list", "-deps", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, publicPackages...)
	out, err := exec.CommandContext(t.Context(), "go", arguments...).Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	files := map[string]string{}
	for line := range strings.Lines(string(out)) {
		name, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[name] = file
	}
	return importer.ForCompiler(token.NewFileSet(), "gc", func(name string) (io.ReadCloser, error) { return os.Open(files[name]) })
}

// A sourceImporter type-checks the packages whose source it has, and gets the others from rest.
type sourceImporter struct {
	sources map[string]string
	checked map[string]*types.Package
	rest    types.Importer
}

func fromSource(sources map[string]string, rest types.Importer) types.Importer {
	return &sourceImporter{sources, map[string]*types.Package{}, rest}
}

func (s *sourceImporter) Import(name string) (*types.Package, error) {
	if s.sources[name] == "" {
		return s.rest.Import(name)
	}
	if s.checked[name] != nil {
		return s.checked[name], nil
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, s.sources[name], 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: s, IgnoreFuncBodies: true}
	s.checked[name], err = config.Check(name, files, []*ast.File{file}, nil)
	return s.checked[name], err
}
