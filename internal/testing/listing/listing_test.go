package listing

import (
	"strings"
	"testing"
)

func TestOnlyAdditionsPass(t *testing.T) {
	released := parse("get: 2\nzadd: 4+ NX XX\nquit:\n")
	for current, want := range map[string]string{
		released.String(): "",
		"get: 2+ EX\nzadd: 3+ XX NX\nquit:\nnew: 1": "",
		"get: 2\nzadd: 4+ NX XX":                    "quit is gone",
		"get: 3+\nzadd: 4+ NX\nquit:":               "get has lost 2; zadd has lost XX",
		"get: 2\nzadd: 4 NX XX\nquit:":              "zadd has lost 4+",
		"get: 2\nzadd: 5+ NX XX\nquit:":             "zadd has lost 4+",
	} {
		if got := strings.Join(losses(released, parse(current)), "; "); got != want {
			t.Errorf("%q: got %q, want %q", current, got, want)
		}
	}
}
