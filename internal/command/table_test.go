package command

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
)

// A server's own entries are checked through its replies, by its tests.
func TestEveryCommandIsWellDeclared(t *testing.T) {
	for _, cmd := range NewTable().All() {
		handlers := len(words([]trait{{"read", cmd.read != nil}, {"write", cmd.write != nil}, {"local", cmd.Local != nil}}))
		if cmd.read != nil && cmd.write != nil && cmd.Arity == -1 {
			handlers-- // It reads when it has no arguments.
		}
		least := max(cmd.Arity, -cmd.Arity)
		highest := cmd.member
		for _, spec := range cmd.Keys {
			highest = max(highest, spec.first, spec.last, spec.count)
		}
		writesKey := slices.ContainsFunc(cmd.Keys, func(spec KeySpec) bool { return spec.access&Written != 0 })
		for _, fault := range words([]trait{
			{"has not one handler", handlers > 1 || handlers == 0 && (cmd.Subcommands == nil || least < 2)},
			{"names an argument that may be missing", highest >= least},
			{"has a member to prefetch, but does not read", cmd.member != 0 && cmd.read == nil},
			{"has keys but no step", slices.ContainsFunc(cmd.Keys, func(spec KeySpec) bool { return spec.count == 0 && spec.step < 1 })},
			{"has a key in its syntax, but declares none", cmd.Keys == nil && strings.Contains(cmd.Syntax, "key")},
			{"is a write that writes no key, or a read that does", cmd.Keys != nil && writesKey != cmd.MayWrite()},
		}) {
			t.Errorf("%s %s", cmd.FullName, fault)
		}
	}
}

func TestOnlySettingTheClockIsADangerousWrite(t *testing.T) {
	for line, want := range map[string]acl.Categories{
		"LB.CLOCK":                      acl.Board | acl.Slow | acl.Read,
		"LB.CLOCK 2026-01-01T00:00:00Z": acl.Board | acl.Slow | acl.Write | acl.Dangerous,
	} {
		args := bytes.Fields([]byte(line))
		if got := NewTable().named(args[0]).Categories(args); got != want {
			t.Errorf("%s: got %v, want %v", line, got.Names(), want.Names())
		}
	}
}
