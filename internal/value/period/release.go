package period

import (
	"bufio"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
)

// releaseName matches the name of a release of the time zone database. Such
// names sort in the order of their dates.
var releaseName = regexp.MustCompile(`\b\d{4}[a-z]{1,8}\b`)

// systemDirs is where package time looks for a zone, after the one named by ZONEINFO.
var systemDirs = []string{"/usr/share/zoneinfo", "/usr/share/lib/zoneinfo", "/usr/lib/locale/TZ", "/etc/zoneinfo"}

// releaseOf returns the release from which package time takes a zone, given the
// value of ZONEINFO. An archive and the built-in copy do not say theirs.
func releaseOf(zone, zoneinfo string) string {
	dirs := systemDirs
	if info, err := os.Stat(zoneinfo); err == nil {
		if !info.IsDir() {
			return ""
		}
		dirs = append([]string{zoneinfo}, dirs...)
	}
	for _, dir := range dirs {
		if _, err := os.Stat(filepath.Join(dir, zone)); err == nil {
			return releaseName.FindString(firstLine(dir, "tzdata.zi") + " " + firstLine(dir, "+VERSION"))
		}
	}
	return ""
}

// firstLine returns the first line of a file, or nothing if it cannot be read.
func firstLine(dir, name string) string {
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }() // It was only read.
	lines := bufio.NewScanner(file)
	lines.Scan()
	return lines.Text()
}

// Release returns the release of the time zone database that the zone's rules
// come from, such as 2025b. It is empty if that is not known.
func (z *Zone) Release() string { return z.release }

// WithRelease returns a zone that has z's rules, from the given release.
func (z *Zone) WithRelease(release string) *Zone {
	if release == z.release {
		return z
	}
	named := *z
	named.release, named.origin = release, cmp.Or(z.origin, z)
	return &named
}

// Supersedes reports whether z is known to be newer than the stored rules. Stored
// rules of an unknown release give way only to rules that agree with them after
// now, which changes nothing but gives them a release.
func (z *Zone) Supersedes(stored *Zone, now int64) bool {
	return z.release > stored.release && (stored.release != "" || stored.Agrees(z, now))
}
