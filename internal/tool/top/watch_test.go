package top

import (
	"context"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/server"
)

// A screen calls a function with each frame.
type screen func(frame string)

func (s screen) Write(p []byte) (int, error) {
	s(string(p))
	return len(p), nil
}

func TestAWatchOutlastsItsBoard(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	c := s.Dial()
	located, err := remote.Parse(s.Addr, "")
	if err != nil {
		t.Fatal(err)
	}
	q := Query{Server: located, View: remote.View{Key: "b"}, Count: 10}
	if err := q.Watch(t.Context(), nil); err == nil {
		t.Fatal("a watch began without a board")
	}

	c.Do("LB.CREATE", "b", "BY", "score", "DESC")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var frames []string
	err = q.Watch(ctx, screen(func(frame string) {
		frames = append(frames, frame)
		switch len(frames) {
		case 1:
			c.Do("DEL", "b")
		case 2:
			c.Do("LB.CREATE", "b", "BY", "time", "ASC")
			c.Do("LB.WRITE", "b", "ann", "SET", "time", "7")
		default:
			stop()
		}
	}))
	want := "rank  member  score\n\nthere is no board 'b': create it with LB.CREATE\n\nrank  member  time\n   1  ann        7\n\n"
	if got := strings.Join(frames, ""); err != nil || got != want {
		t.Errorf("got %v\n%s", err, got)
	}
}
