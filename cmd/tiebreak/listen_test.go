package main

import (
	"strings"
	"testing"
)

// Nothing is bound here, so no port opens beyond loopback even if the rule breaks.
func TestBeyondLoopbackNeedsAPassword(t *testing.T) {
	for address, beyond := range map[string]bool{
		"127.0.0.1:1": false, "127.1.2.3:1": false, "[::1]:1": false, "localhost:1": false,
		":1": true, "0.0.0.0:1": true, "[::]:1": true, "192.0.2.1:1": true, "[::ffff:192.0.2.1]:1": true,
	} {
		_, err := new(access).resolve("--listen", address)
		if (err != nil) != beyond || beyond && !strings.Contains(err.Error(), "add --password-file FILE, or --insecure") {
			t.Errorf("%s with no password: %v", address, err)
		}
		for _, a := range []access{{password: "sesame"}, {insecure: true}} {
			if _, err := a.resolve("--listen", address); err != nil {
				t.Errorf("%s with %+v: %v", address, a, err)
			}
		}
	}
}
