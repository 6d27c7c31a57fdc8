package secret

import (
	"fmt"
	"strings"
	"testing"
)

func TestPassword(t *testing.T) {
	password := NewPassword("sesame")
	for attempt, want := range map[string]bool{"sesame": true, "": false, "sesam": false, "sesame\x00": false, "Sesame": false} {
		if got := password.Accepts([]byte(attempt)); got != want {
			t.Errorf("%q: accepted is %v", attempt, got)
		}
	}
	if printed := fmt.Sprintf("%#v", password); !password.Required() || strings.Contains(printed, "sesame") {
		t.Errorf("the password is %s", printed)
	}
	for _, none := range []Password{{}, NewPassword("")} {
		if none.Required() || !none.Accepts([]byte("anything")) {
			t.Errorf("%v requires a password", none)
		}
	}
}
