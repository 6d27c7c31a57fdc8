package compat_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Each scan must return every name that is there from its start to its end,
// and none that was gone before, while the table grows manyfold or shrinks.
func TestScansSurviveChanges(t *testing.T) {
	for _, c := range []struct{ name, setup, scan, add, remove string }{
		{"keys", "PING", "SCAN", "SET %s 1", "DEL %s"},
		{"sorted set", "PING", "ZSCAN k", "ZINCRBY k 1 %s", "ZREM k %s"},
		{"board", "LB.CREATE k BY score DESC", "ZSCAN k", "ZINCRBY k 1 %s", "ZREM k %s"},
		{"hash", "PING", "HSCAN k", "HSET k %s 1", "HDEL k %s"},
		{"set", "PING", "SSCAN k", "SADD k %s", "SREM k %s"},
	} {
		for _, growing := range []bool{true, false} {
			t.Run(fmt.Sprint(c.name, "/growing=", growing), func(t *testing.T) {
				const lasting, step = 600, 150
				s := newSession(t)
				s.do("%s", c.setup)
				each := func(command, prefix string, from, to int) { s.each(fmt.Sprintf(command, prefix+"%d"), from, to) }
				for i := 0; i < lasting; i += 50 {
					each(c.add, "gone", i, i+50)
					each(c.add, "lasting", i, i+50)
					each(c.add, "passing", 5*i, 5*(i+50))
				}
				each(c.remove, "gone", 0, lasting)

				seen := map[string]bool{}
				for call, cursor := 0, ""; cursor != "0"; call++ {
					page := s.do("%s 0%s COUNT 100", c.scan, cursor)
					cursor = page.Items[0].Text
					for _, item := range page.Items[1].Items {
						if strings.HasPrefix(item.Text, "gone") {
							t.Fatalf("the scan returned %s", item.Text)
						}
						seen[item.Text] = true
					}
					each(c.add, "lasting", call*7%lasting, call*7%lasting+1) // moves in a ranking
					if growing {
						each(c.add, "new", call*step, (call+1)*step)
					} else {
						each(c.remove, "passing", call*step, (call+1)*step)
					}
					if call > 1000 {
						t.Fatal("the scan does not end")
					}
				}
				for i := range lasting {
					if name := fmt.Sprint("lasting", i); !seen[name] {
						t.Fatalf("the scan missed %s", name)
					}
				}
			})
		}
	}
}

// A member stays in its key even when a command builds the key's value anew.
func TestScanSurvivesANewValue(t *testing.T) {
	for _, commands := range [][]string{
		{"ZUNIONSTORE k 1 k WEIGHTS -1"},
		{"ZRANGESTORE next k 0 -1", "RENAME next k"},
		{"LB.CREATE k BY score DESC ADOPT"},
	} {
		const members = 1000
		s := newSession(t)
		s.each("ZADD k -%[1]d m%[1]d", 0, members)
		seen := map[string]bool{}
		for cursor := ""; cursor != "0"; {
			page := s.do("ZSCAN k 0%s COUNT 300", cursor)
			cursor = page.Items[0].Text
			for pair := range slices.Chunk(page.Items[1].Items, 2) {
				seen[pair[0].Text] = true
			}
			for _, command := range commands {
				s.do("%s", command)
			}
		}
		if len(seen) != members {
			t.Errorf("with %q between its calls, the scan met %d of %d members", commands, len(seen), members)
		}
	}
}
