package loading

import (
	"io"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressIsLoggedAtOnceAndThenLessOften(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := Snapshot(slog.New(slog.NewTextHandler(&out, nil)), 10)
		_, err := io.WriteString(p, "four")
		time.Sleep(time.Minute)
		p.Stop()
		time.Sleep(time.Hour)
		var got []string
		for _, line := range regexp.MustCompile(`:(\d\d)\.000.* bytes=(.*)`).FindAllStringSubmatch(out.String(), -1) {
			got = append(got, line[1]+" "+line[2])
		}
		want := []string{"00 0 of=10 percent=0"}
		for _, second := range []string{"01", "03", "07", "15", "31", "47"} {
			want = append(want, second+" 4 of=10 percent=40")
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
