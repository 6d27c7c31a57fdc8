package secret

import "testing"

func TestDigest(t *testing.T) {
	password := Of([]byte("sesame"))
	for attempt, want := range map[string]bool{"sesame": true, "": false, "sesam": false, "sesame\x00": false, "Sesame": false} {
		if got := password.Equal(Of([]byte(attempt))); got != want {
			t.Errorf("%q: equal is %v", attempt, got)
		}
	}
}
