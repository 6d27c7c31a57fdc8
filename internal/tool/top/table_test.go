package top

import (
	"strings"
	"testing"
)

func TestColumnsLineUpAndControlsAreSpelledOut(t *testing.T) {
	table := table{rightAligned: []bool{true, false, true}}
	table.add("rank", "member", "得分")
	table.add("1", "张三丰", "100")
	table.add("2", "Zoe\u0308", "9")
	table.add("3", "👩\u200d🔧", "-")
	table.add("10", "\x1b[2J\n", "1")
	want := strings.Join([]string{
		"rank  member     得分",
		"   1  张三丰      100",
		"   2  Zoe\u0308           9",
		"   3  👩\u200d🔧            -",
		`  10  \x1b[2J\n     1`,
	}, "\n")
	if got := strings.Join(table.lines(), "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestLongCellsAreCutBetweenCharacters(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("a", 40): strings.Repeat("a", 40),
		strings.Repeat("a", 41): strings.Repeat("a", 39) + "…",
		strings.Repeat("张", 21): strings.Repeat("张", 19) + "…",
	} {
		if got := shorten(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
