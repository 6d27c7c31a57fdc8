package compat_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestRandomEntries(t *testing.T) {
	for _, c := range []struct{ add, draw, with string }{
		{"ZADD k %[1]d m%[1]d", "ZRANDMEMBER k", "WITHSCORES"},
		{"HSET k m%[1]d %[1]d", "HRANDFIELD k", "WITHVALUES"},
	} {
		for _, size := range []int{12, 200} {
			s := newSession(t)
			s.each(c.add, 0, size)
			for _, count := range []int{size / 4, size / 2, size, -size} {
				// A fair draw misses a member 200 times running once in 10^24.
				drawn := map[string]bool{}
				for range 200 {
					pairs, once := s.do("%s %d %s", c.draw, count, c.with).Items, map[string]bool{}
					for i := 0; i < len(pairs); i += 2 {
						name := pairs[i].Text
						if name != "m"+pairs[i+1].Text || count > 0 && once[name] {
							t.Fatalf("%s %d: %s comes twice, or with %s", c.draw, count, name, pairs[i+1].Text)
						}
						once[name], drawn[name] = true, true
					}
				}
				if len(drawn) != size {
					t.Errorf("%s %d drew %d of %d", c.draw, count, len(drawn), size)
				}
			}
		}
	}
}

func TestHugeCountsAreRefusedOrCostNothing(t *testing.T) {
	s := newSession(t)
	s.do("ZADD z 1 a")
	s.do("HSET h a 1")
	for _, command := range []string{"ZRANDMEMBER z", "HRANDFIELD h"} {
		for _, count := range []int64{-1<<20 - 1, -1 << 40, -1<<63 + 1} {
			s.expect(fmt.Sprint(command, " ", count), "error: ERR value is out of range, a negative count may ask for at most 1048576 elements")
		}
		s.expect(command+" 9223372036854775807", `["a"]`)
	}
	s.expect("ZSCAN z 0 COUNT 9223372036854775807", `["0",["a","1"]]`)
	s.expect("SCAN 0 COUNT 9223372036854775807 TYPE hash", `["0",["h"]]`)
	s.expect("ZUNION 9223372036854775807 z", "error: ERR syntax error")
	s.expect("ZPOPMAX z 9223372036854775807", `["a","1"]`)
}

func TestPatternWithManyStars(t *testing.T) {
	s := newSession(t)
	name := strings.Repeat("a", 2000)
	s.do("ZADD %s 1 %s", name, name)
	pattern := strings.Repeat("a*", 50) + "b"
	s.expect("KEYS "+pattern, "[]")
	s.expect("ZSCAN "+name+" 0 MATCH "+pattern, `["0",[]]`)
}
