package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
)

// Nothing is bound here, so no port opens beyond loopback even if the rule breaks.
func TestBeyondLoopbackNeedsAPassword(t *testing.T) {
	for address, beyond := range map[string]bool{
		"127.0.0.1:1": false, "127.1.2.3:1": false, "[::1]:1": false, "localhost:1": false,
		":1": true, "0.0.0.0:1": true, "[::]:1": true, "192.0.2.1:1": true, "[::ffff:192.0.2.1]:1": true,
	} {
		_, err := (&access{users: acl.OneUser("")}).resolve("--listen", address)
		if (err != nil) != beyond || beyond && !strings.Contains(err.Error(), "add --password-file FILE, or --insecure") {
			t.Errorf("%s with no password: %v", address, err)
		}
		for _, a := range []access{{users: acl.OneUser("sesame")}, {users: acl.OneUser(""), insecure: true}} {
			if _, err := a.resolve("--listen", address); err != nil {
				t.Errorf("%s with %+v: %v", address, a, err)
			}
		}
	}
}

func TestAUserWithoutAPasswordKeepsRESPOnLoopback(t *testing.T) {
	path := filepath.Join(t.TempDir(), "users.txt")
	write := func(login string) {
		if err := os.WriteFile(path, []byte("user viewer on "+login+" %R~* +lb.top"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	load := func(login string) *access {
		write(login)
		users, err := (&serveCommand{Users: path}).loadUsers()
		if err != nil {
			t.Fatal(err)
		}
		return &access{users: users}
	}
	if _, err := load("nopass").resolve("--listen", ":1"); err == nil || !strings.Contains(err.Error(), "viewer is nopass") {
		t.Errorf("RESP beyond loopback: %v", err)
	}
	if _, err := load("nopass").resolve("--http", ":1"); err != nil {
		t.Errorf("HTTP beyond loopback: %v", err)
	}
	for address, refused := range map[string]bool{":1": true, "127.0.0.1:1": false} {
		a := load(">sesame")
		if _, err := a.resolve("--listen", address); err != nil {
			t.Fatal(err)
		}
		write("nopass")
		if err := a.users.Reload(); (err != nil) != refused || refused && a.users.Login("viewer", nil) != nil {
			t.Errorf("on %s, loading a user without a password: %v", address, err)
		}
	}
}
