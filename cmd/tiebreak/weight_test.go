package main

import (
	"os/exec"
	"strings"
	"testing"
)

// go-redis alone would add more than half to the program's size.
func TestTheProgramLinksNothingThatOnlyTestsNeed(t *testing.T) {
	linked, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(linked), "/internal/tool/remote\n") {
		t.Fatalf("go list: %v\n%s", err, linked)
	}
	for _, banned := range []string{"github.com/redis/go-redis", "github.com/chromedp", "golang.org/x/exp", "/internal/testing/"} {
		if strings.Contains(string(linked), banned) {
			t.Errorf("the program links %s", banned)
		}
	}
}
