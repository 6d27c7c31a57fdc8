package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

func TestScriptsAreKeptByTheirDigest(t *testing.T) {
	c := servertest.Start(t, server.Options{}).Dial()
	const evaluated = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db" // return 1
	loaded := c.Do("SCRIPT", "LOAD", "return ARGV[1]").Text
	exists := func(want string) {
		t.Helper()
		if got := c.Do("SCRIPT", "EXISTS", loaded, evaluated).JSON(); got != want {
			t.Errorf("SCRIPT EXISTS gives %s, want %s", got, want)
		}
	}
	c.Do("EVAL", "return 1", "0")
	exists("[1,1]")
	for i := range 500 {
		c.Do("EVAL_RO", fmt.Sprint("return -", i), "0")
	}
	exists("[1,0]")
	if info := c.Do("INFO", "memory").Text; !strings.Contains(info, "number_of_cached_scripts:501\r") {
		t.Errorf("INFO gives %q", info)
	}
	if got := c.Do("EVALSHA", strings.ToUpper(loaded), "0", "x").Text; got != "x" {
		t.Errorf("EVALSHA gives %q", got)
	}
	c.Do("SCRIPT", "FLUSH")
	if got := c.Do("EVALSHA_RO", loaded, "0").Text; !strings.HasPrefix(got, "NOSCRIPT") {
		t.Errorf("after SCRIPT FLUSH, EVALSHA_RO gives %q", got)
	}
}

func TestScriptIsRefused(t *testing.T) {
	c := servertest.Start(t, server.Options{}).Dial()
	for script, want := range map[string]string{
		"redis.call('lb.create', 'b', 'BY', 'score', 'DESC')": "not allowed from script",
		"redis.call('memory', 'usage', 'k')":                  "not allowed from script",
		"redis.call('lb.clock')":                              "not allowed from script",
		"#!lua flags=no-writes\nredis.call('del', 'k')":       "read-only scripts",
		"return (":                 "Error compiling script (new function): user_script:1:",
		strings.Repeat(" ", 1<<20): "longer than",
		"local t = {} for i = 1, 60 do t = {t, t} end return t":                                    "budget of memory",
		"redis.call('set', 'k', ('x'):rep(1e7)) redis.pcall('mget', 'k', 'k', 'k', 'k', 'k', 'k')": "budget of memory",
	} {
		if got := c.Do("EVAL", script, "0"); got.Err() == nil || !strings.Contains(got.Text, want) {
			t.Errorf("%.80s: got %.200q, want %q", script, got.Raw, want)
		}
	}
}
