package bench

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// file writes a header and a line for each member to a file, and returns its path.
func (r ranking) file(b *testing.B, name, header string, line func(i int) string) string {
	file, err := os.Create(filepath.Join(b.TempDir(), name))
	must(b, err)
	out := bufio.NewWriter(file)
	_, _ = out.WriteString(header) // Flush returns the error.
	for i := range r.size {
		_, _ = out.WriteString(line(i))
	}
	must(b, out.Flush())
	must(b, file.Close())
	return file.Name()
}

func (r ranking) csv(b *testing.B) string {
	return r.file(b, "rows.csv", "member,score,time,count\n", func(i int) string {
		terms := r.terms(i)
		return fmt.Sprintf("%s,%d,%d,%d\n", r.name(i), terms[0], terms[1], terms[2])
	})
}

// fillBy has a program fill the ranking on a new server, and checks the result.
// It returns how long the program took, and its peak resident bytes.
func (r ranking) fillBy(b *testing.B, program func(addr string) *exec.Cmd) (took time.Duration, peak float64) {
	s := startTiebreak(b, serverCore, "--memory-only")
	defer s.stop()
	r.create(b, s)
	cmd, began := program(s.addr), time.Now()
	wait := launch(b, cmd)
	// The peak that Wait reports would include this process's, from before the exec.
	for ; ; time.Sleep(5 * time.Millisecond) {
		size, err := process(cmd.Process.Pid).size(peakResident)
		if err != nil { // It has exited.
			break
		}
		peak = size
	}
	wait()
	took = time.Since(began)
	r.check(b, s)
	return took, peak
}

func (r ranking) importFile(b *testing.B, path string) (took time.Duration, peak float64) {
	return r.fillBy(b, func(addr string) *exec.Cmd {
		return loadCore.command(binary(b), "import", r.key, path, "--server", addr)
	})
}

// BenchmarkImport compares the import of a CSV file with redis-cli --pipe of the
// same rows, as ready-made commands, into the same kind of server.
func BenchmarkImport(b *testing.B) {
	takesLong(b)
	cli, board := redistest.Program(b, "redis-cli"), sortedSet(*members).board("")
	csv := board.csv(b)
	commands := board.file(b, "rows.resp", "", func(i int) string { return servertest.Encode(board.add(i)...) })
	compare(b, "ms", contender{tiebreak, func() float64 {
		took, _ := board.importFile(b, csv)
		return milliseconds(took)
	}}, contender{"pipe", func() float64 {
		file, err := os.Open(commands)
		must(b, err)
		defer func() { _ = file.Close() }()
		took, _ := board.fillBy(b, func(addr string) *exec.Cmd {
			host, port, err := net.SplitHostPort(addr)
			must(b, err)
			cmd := loadCore.command(cli, "-h", host, "-p", port, "--pipe")
			cmd.Stdin = file
			return cmd
		})
		return milliseconds(took)
	}})
}

// BenchmarkLargeImport compares the importer's peak memory with that for a tenth of the rows.
func BenchmarkLargeImport(b *testing.B) {
	peak := func(size int) float64 {
		board := sortedSet(size).board("")
		_, peak := board.importFile(b, board.csv(b))
		return peak / 1e6
	}
	size := largeSize(b)
	figures{tiebreak: peak(size), "tenth": peak(size / 10)}.report(b, "MB")
}
