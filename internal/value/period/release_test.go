package period

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestReleaseOf(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"tzdata.zi", "# version 2025b\n# 2030a\n", "2025b"},
		{"tzdata.zi", "# version 2024a-12-g0a1b2c3-dirty\n", "2024a"},
		{"tzdata.zi", "# version unknown\n", ""},
		{"+VERSION", "2026c\n", "2026c"},
		{"README", "2026c\n", ""},
	} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{"Europe/Paris": {}, c.file: {Data: []byte(c.text)}}); err != nil {
			t.Fatal(err)
		}
		if got := releaseOf("Europe/Paris", dir); got != c.want {
			t.Errorf("with %q in %s the release is %q, want %q", c.text, c.file, got, c.want)
		}
		if got, want := releaseOf("Asia/Tokyo", dir), releaseOf("Asia/Tokyo", ""); got != want {
			t.Errorf("a zone that ZONEINFO lacks has release %q, want the system's %q", got, want)
		}
		if got := releaseOf("Europe/Paris", filepath.Join(dir, c.file)); got != "" {
			t.Errorf("an archive has release %q", got)
		}
	}
}
