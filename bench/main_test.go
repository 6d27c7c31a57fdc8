package bench

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"testing"
)

var (
	members = flag.Int("members", 1_000_000, "members of a ranking, at least 10000; the work grows with it")
	rounds  = flag.Int("rounds", 3, "rounds of which a figure is the median")
	slow    = flag.Bool("slow", false, "also run the slow benchmarks, some of which have ten times the members")
)

// scratch is a directory that lasts as long as the run.
var scratch string

func TestMain(m *testing.M) {
	flag.Parse()
	if flag.Lookup("test.bench").Value.String() == "" {
		return
	}
	if *members < 10_000 || *rounds < 1 {
		log.Fatal("-members must be at least 10000, and -rounds at least 1")
	}
	// The benchmarks count their own operations and rounds, so each runs once.
	err := flag.Set("test.benchtime", "1x")
	if err == nil {
		scratch, err = os.MkdirTemp("", "tiebreak-bench")
	}
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	printSetting()
	m.Run()
}

// printSetting adds to the "key: value" lines with which go test describes a run.
func printSetting() {
	fmt.Printf("go: %s\ncores: %d\npinned: %t\nmembers: %d\n", runtime.Version(), runtime.NumCPU(), cores() != nil, *members)
	for _, peer := range []string{"redis", "valkey"} {
		if out, err := exec.Command(peer+"-server", "--version").Output(); err == nil {
			fmt.Printf("%s: %s\n", peer, regexp.MustCompile(`\d+\.\d+\.\d+`).Find(out))
		}
	}
}

// takesLong keeps a benchmark out of the default run.
func takesLong(b *testing.B) {
	if !*slow {
		b.Skip("run with -slow")
	}
}

// largeSize returns the members of a Large benchmark, or skips it.
func largeSize(b *testing.B) int {
	takesLong(b)
	return 10 * *members
}

// roundSize returns the operations in a round of quick commands.
func roundSize() int { return *members * 32 / 100 }

const tiebreak = "tiebreak"

// A contender is one side of a comparison. Its cost runs a round.
type contender struct {
	name string
	cost func() float64
}

// compare reports the median costs. The contenders take turns, so that a slow
// spell of the machine falls on all of them.
func compare(b *testing.B, unit string, contenders ...contender) {
	costs := samples{}
	for range *rounds {
		for _, c := range contenders {
			costs.add(c.name, c.cost())
		}
	}
	costs.medians().report(b, unit)
}

// samples are the costs of each round, by who ran it.
type samples map[string][]float64

func (s samples) add(name string, cost float64) { s[name] = append(s[name], cost) }

func (s samples) medians() figures {
	medians := figures{}
	for name, costs := range s {
		medians[name] = quantile(costs, 0.5)
	}
	return medians
}

// figures are the costs of the same work, by who did it.
type figures map[string]float64

// report reports the figures, and the ratio of each peer's to ours.
func (f figures) report(b *testing.B, unit string) {
	f.note(b, unit)
	for name, cost := range f {
		if name != tiebreak {
			b.ReportMetric(cost/f[tiebreak], "x-"+name)
		}
	}
}

// note reports the figures alone.
func (f figures) note(b *testing.B, unit string) {
	b.ReportMetric(0, "ns/op") // hides the time of the whole benchmark
	for name, cost := range f {
		b.ReportMetric(cost, name+"-"+unit)
	}
}

func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	return values[min(int(q*float64(len(values))), len(values)-1)]
}

func must(b *testing.B, err error) {
	if err != nil {
		b.Helper()
		b.Fatal(err)
	}
}
