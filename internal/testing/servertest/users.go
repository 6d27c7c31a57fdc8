package servertest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/server"
)

// Users returns the users of a file that has the given text.
func Users(tb testing.TB, text string) *acl.Users {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "users.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	users, err := server.LoadUsers(path)
	if err != nil {
		tb.Fatal(err)
	}
	return (*acl.Users)(users)
}
