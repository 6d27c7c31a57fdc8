package upgrade

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// firstRelease is the commit of the first release.
const firstRelease = "4662317"

// buildRelease builds a commit from the repository's history, and returns the
// program's path. The source and the program stay in the user's cache directory:
// at a path that does not change, Go has nothing to compile or link on a later run.
func buildRelease(t *testing.T, commit string) string {
	t.Helper()
	archive, err := exec.CommandContext(t.Context(), "git", "-C", "../..", "archive", "--format=zip", commit).Output()
	if err != nil {
		t.Skipf("this needs git, and a history that has the commit %s: %v", commit, err)
	}
	cache, err := os.UserCacheDir()
	must(t, err)
	dir := filepath.Join(cache, "tiebreak-test", commit)
	if _, err := os.Stat(dir); err != nil {
		extract(t, archive, dir)
	}
	program := filepath.Join(dir, "tiebreak.exe") // Windows needs the suffix
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", program, "./cmd/tiebreak")
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build in %s: %v\n%s", dir, err, out)
	}
	return program
}

// extract makes dir appear with all the files of a zip archive, or not at all.
func extract(t *testing.T, archive []byte, dir string) {
	t.Helper()
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	must(t, err)
	must(t, os.MkdirAll(filepath.Dir(dir), 0o700))
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft")
	must(t, err)
	must(t, os.CopyFS(draft, files))
	must(t, os.Rename(draft, dir))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
