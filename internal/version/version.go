// Package version tells which version of Tiebreak is linked into the program.
package version

import "runtime/debug"

const module = "github.com/tiebreakdb/tiebreak"

// String returns the module's version as the Go tool recorded it: a tag, or a
// pseudo-version that names the commit.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
