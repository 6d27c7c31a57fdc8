package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const output = `go: go1.26.0
cores: 2
pinned: true
members: 1000000
redis: 8.8.0
goos: linux
goarch: amd64
cpu: Chips & Co
BenchmarkServed/ZADD-2   	       1	      4000 redis-ns/op	      1000 tiebreak-ns/op	      5000 valkey-ns/op	         4.000 x-redis
BenchmarkServed/ZREVRANK-2 	1	3990 redis-ns/op	1000 tiebreak-ns/op
BenchmarkServed/LB.TOP 	1	10000 redis-ns/op	12500 tiebreak-ns/op
BenchmarkMemory/Board-16 	1	70 redis-peak-B/member	140 tiebreak-peak-B/member
BenchmarkMemoryOfClosedPeriods 	1	14 redis-B/member	19.9 tiebreak-B/member
BenchmarkEmbedded/Update-2 	1	2 skiplist-allocs/op	0 tiebreak-allocs/op
PASS
cpu: Chips & Co
BenchmarkLargeScale/Board/Write-2 	1	1000 tenth-ns/op	2000 tiebreak-ns/op
BenchmarkLargePeriodEnd/Plain-2 	1	0.5 idle-ms	5.0 tiebreak-ms
BenchmarkWaiting/Board/COPY-2 	1	2 idle-ms	22 tiebreak-ms
BenchmarkWaiting/Board/Carry-2 	1	2 idle-ms	22.1 tiebreak-ms
`

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func docsWith(t *testing.T, page string) string {
	t.Helper()
	docs := t.TempDir()
	if err := os.WriteFile(filepath.Join(docs, "benchmarks.md"), []byte(page), 0o666); err != nil {
		t.Fatal(err)
	}
	return docs
}

func TestTablesAndChart(t *testing.T) {
	docs := docsWith(t, "before\n"+beginMark+"stale\n"+endMark+"after\n")
	if err := generate(strings.NewReader(output), docs); err != nil {
		t.Fatal(err)
	}
	page, long := read(t, docs, "benchmarks.md"), read(t, docs, "benchmark-tables.md")
	headline, losses, _ := strings.Cut(page, "## Where we lose")
	for _, c := range []struct {
		row              string
		isHeadline, lost bool
	}{
		{"| `ZADD` of an existing member | 1,000 ns | Redis: 4,000 ns | 4× as fast | 4× as fast: met | 5,000 ns |\n", true, false},
		{"| `ZREVRANK` | 1,000 ns | Redis: 3,990 ns | 3.99× as fast | 4× as fast: **missed** |", true, true},
		{"| `LB.TOP 100` | 12,500 ns | Redis: 10,000 ns | 1.25× as long | no more: **missed** |", true, true},
		{"| `ZSCORE` | not run |  |  | 1.8× as fast |", false, false},
		{"| 19.9 B/member | Redis: 14 B/member | 1.42× as much | under 20 B/member: met |\n", false, true},
		{"| 140 B/member | Redis: 70 B/member | 2× as much |  |\n", false, true},
		{"| 0 allocs | huandu/skiplist: 2 allocs | 0× as much | under 0.01 allocs: met |\n", false, false},
		{"| 2,000 ns | a tenth: 1,000 ns | 2× as long | 2× as long: met |\n", false, false},
		{"| 5 ms | idle: 0.5 ms | 10× as long | under 5 ms: **missed** |\n", false, true},
		{"| 22 ms | idle: 2 ms | 11× as long | at most 20 ms more: met |\n", false, false},
		{"| 22.1 ms | idle: 2 ms | 11.1× as long | at most 20 ms more: **missed** |\n", false, true},
	} {
		if !strings.Contains(long, c.row) || strings.Contains(headline, c.row) != c.isHeadline || strings.Contains(losses, c.row) != c.lost {
			t.Errorf("%+v is missing or misplaced", c)
		}
	}
	const setting = "\n1,000,000 members on Chips & Co (2 cores, linux/amd64), go1.26.0, Redis 8.8.0.\n"
	if !strings.HasPrefix(page, "before\n"+beginMark+setting) || !strings.HasSuffix(page, endMark+"after\n") ||
		!strings.Contains(page, "meets 5 of the 9 targets") || strings.Contains(page, "stale") {
		t.Errorf("the page is:\n%s", page)
	}

	type rect struct {
		Width string `xml:"width,attr"`
		Fill  string `xml:"fill,attr"`
	}
	var chart struct {
		Rects []rect `xml:"rect"`
	}
	if err := xml.Unmarshal([]byte(read(t, docs, "benchmarks.svg")), &chart); err != nil {
		t.Fatal(err)
	}
	if bars := chart.Rects[1:]; len(bars) != 3 || bars[0] != (rect{"450.0", winColor}) || bars[2] != (rect{"90.0", loseColor}) {
		t.Errorf("the bars are %v", bars)
	}
}

func TestRefusalsLeaveThePage(t *testing.T) {
	const page = beginMark + "earlier\n" + endMark
	for _, c := range []struct{ output, page, want string }{
		{"PASS\n", page, "no result"},
		{output + "--- FAIL: BenchmarkStart\n", page, "line 21: a benchmark failed"},
		{output + "members: 10000\n", page, "members is 10000, and was 1000000"},
		{output + output, page, "Served/ZADD comes twice"},
		{output + "BenchmarkNew-2 1 5 tiebreak-ms\n", page, "New has no row"},
		{output + "BenchmarkStart-2 1 5\n", page, "not a figure and its unit"},
		{output, beginMark, "needs the lines"},
	} {
		docs := docsWith(t, c.page)
		if err := generate(strings.NewReader(c.output), docs); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
		if got := read(t, docs, "benchmarks.md"); got != c.page {
			t.Errorf("%s: the page became %q", c.want, got)
		}
	}
}

func TestTheRealPageTakesTables(t *testing.T) {
	if err := generate(strings.NewReader(output), docsWith(t, read(t, "../../docs/benchmarks.md"))); err != nil {
		t.Error(err)
	}
}

func TestEveryPeerHasAName(t *testing.T) {
	for _, table := range tables {
		for _, w := range table.rows {
			if (w.peer != "" || w.target.ratio > 0) && peers[w.peer] == "" {
				t.Errorf("%s stands beside %q", w.benchmark, w.peer)
			}
		}
	}
}
