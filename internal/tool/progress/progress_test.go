package progress

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestABarLeavesAFileCleanAndPassesBytesOn(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	for _, bar := range []Bar{Bytes(log, "reading", 5), Count(log, "counting", -1)} {
		if n, err := io.Copy(bar, strings.NewReader("12345")); n != 5 || err != nil {
			t.Errorf("wrote %d bytes: %v", n, err)
		}
		bar.Done()
	}
	if drawn, err := os.ReadFile(log.Name()); err != nil || len(drawn) > 0 {
		t.Errorf("got %q, %v", drawn, err)
	}
}
