package compat_test

import (
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

func TestRankingCommandsDoNotAllocate(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties sync.Pools at random")
	}
	for name, setup := range map[string]string{"sorted set": "PING", "board": "LB.CREATE k BY score DESC FIELD score FLOAT"} {
		s := newSession(t)
		s.do("%s", setup)
		s.each("ZADD k %[1]d m%[1]d", 0, 1000)
		for _, commands := range [][]string{
			{"ZADD k 2000.5 m%d", "ZADD k 7 m%d"},
			{"ZINCRBY k 1000 m%d", "ZINCRBY k -1000 m%d"},
			{"ZSCORE k m%d"},
			{"ZRANK k m%d", "ZREVRANK k m%d WITHSCORE"},
			{"ZRANGE k %d 120", "ZREVRANGE k %d 120 WITHSCORES", "ZRANGE k (%d 500 BYSCORE LIMIT 3 10"},
		} {
			const members = 100
			var pipeline []byte
			for i := range members {
				for _, command := range commands {
					pipeline = append(pipeline, servertest.Encode(strings.Fields(fmt.Sprintf(command, i))...)...)
				}
			}
			// The process is measured as a whole, so leave room for what a
			// round trip takes, but not for one allocation in each command.
			if n := allocations(s, pipeline, members*len(commands)); n > members/5 {
				t.Errorf("%s: %d × %q allocate %v times", name, members, commands, n)
			}
		}
	}
}

// allocations measures a pipeline whose replies have the same length each time.
func allocations(s session, pipeline []byte, commands int) float64 {
	size := 0
	s.Write(string(pipeline))
	for range commands {
		size += len(s.Read().Raw)
	}
	replies := make([]byte, size)
	return testing.AllocsPerRun(20, func() {
		_, _ = s.Conn.Write(pipeline) // the read reports a broken connection
		if _, err := io.ReadFull(s.Conn, replies); err != nil {
			s.t.Fatal(err)
		}
	})
}
