package serve

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// stopsInGoodOrder checks that stop ends a server with status 0 and a snapshot,
// though one client is blocked, one is halfway through a command and one does not read.
func (p program) stopsInGoodOrder(t *testing.T, stop func(*casetest.Process, *servertest.Client)) {
	server, c := p.serve(t, "--http", "127.0.0.1:0")
	expect(t, c, "ZADD z 1 a 2 b", "2")
	c.Do("SET", "large", strings.Repeat("x", 1<<20))
	for _, input := range []string{"BZPOPMIN none 0\r\n", "*2\r\n$3\r\nDEL\r\n$1\r\nz", strings.Repeat("GET large\r\n", 32)} {
		other := servertest.Dial(t, server.Addr())
		other.Write("PING\r\n" + input)
		other.Read()
	}
	stop(server, c)
	if status := server.Wait(); status != 0 {
		t.Fatalf("exit status %d:\n%s", status, server.Log())
	}
	matches(t, server.Log(), `msg=stopped\n$`)

	server.Restart()
	matches(t, server.Log(), `(?m)^time=\S+ level=INFO msg=ready address=\S+ http=\S+ dir=.+ sync=always keys=2 took=\S+$`)
	c = servertest.Dial(t, server.Addr())
	expect(t, c, "ZRANGE z 0 -1", `["a","b"]`)
	matches(t, c.Do("INFO", "persistence").Text, `rdb_changes_since_last_save:0\r`)
	matches(t, c.Do("INFO", "persistence").Text, `storage_format:2\r`)
}

func (p program) signals(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there are no signals to send")
	}
	for _, signal := range []os.Signal{syscall.SIGTERM, os.Interrupt} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			p.stopsInGoodOrder(t, func(server *casetest.Process, _ *servertest.Client) { server.Signal(signal) })
		})
	}
}

func (p program) shutdown(t *testing.T) {
	p.stopsInGoodOrder(t, func(_ *casetest.Process, c *servertest.Client) { c.Send("SHUTDOWN") })
}

func (p program) memoryOnly(t *testing.T) {
	server, c := p.serve(t, "--memory-only")
	expect(t, c, "SET k v", `"OK"`)
	expect(t, c, "SAVE", "error: ERR this server keeps its data in memory only")
	c.Send("SHUTDOWN")
	status := server.Wait()
	if files, err := os.ReadDir(server.Dir); status != 0 || len(files) > 0 || err != nil {
		t.Errorf("exit status %d, leaving %v, %v", status, files, err)
	}
}

func (p program) environment(t *testing.T) {
	t.Setenv("TIEBREAK_PASSWORD_FILE", file(t, "sesame\n"))
	t.Setenv("TIEBREAK_SYNC", "everysec")
	t.Setenv("TIEBREAK_MAX_MEMORY", "1GB")
	t.Setenv("TIEBREAK_MANUAL_CLOCK", "true")
	t.Setenv("TIEBREAK_HTTP", "127.0.0.1:0")
	t.Setenv("TIEBREAK_MAX_CLIENTS", "5")
	server, c := p.serve(t, "--max-clients", "1") // A flag wins.
	expect(t, c, "PING", "error: NOAUTH")
	expect(t, c, "AUTH sesame", `"OK"`)
	expect(t, c, "CONFIG GET appendfsync maxclients maxmemory", `["appendfsync","everysec","maxclients","1","maxmemory","1073741824"]`)
	expect(t, c, "LB.CLOCK", `"1970-01-01T00:00:00`)
	matches(t, servertest.Dial(t, server.Addr()).Rest(), "^-ERR max number of clients reached\r\n$")
	httpAddr(t, server)

	t.Setenv("TIEBREAK_MAX_MEMORY", "plenty")
	p.fails(t, `TIEBREAK_MAX_MEMORY`, "--memory-only")
}

// fails checks that a start ends with one line, which says what to do.
func (p program) fails(t *testing.T, pattern string, flags ...string) {
	t.Helper()
	output, status := p.run(t, append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	if status < 1 || strings.Count(output, "\n") != 1 {
		t.Errorf("%v: exit status %d:\n%s", flags, status, output)
	}
	matches(t, output, "^tiebreak: .*"+pattern)
}

func (p program) failedStarts(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = taken.Close() }()
	cert, key, _ := certificate(t)
	_, otherKey, _ := certificate(t)
	dir := filepath.Join(t.TempDir(), "data")
	for pattern, flags := range map[string][]string{
		`stop the program that has the port.*--listen`: {"--listen", taken.Addr().String()},
		`stop the program that has the port.*--http`:   {"--http", taken.Addr().String()},
		`--listen :0 is beyond loopback`:               {"--listen", ":0"},
		`--http :0 is beyond loopback`:                 {"--http", ":0", "--tls-cert", cert, "--tls-key", key},
		`write --listen 127.0.0.1:7000`:                {"--listen", "7000"},
		`--listen must be an address like`:             {"--listen", "127.0.0.1"},
		`--listen is empty`:                            {"--listen", ""},
		`--tls-cert and --tls-key`:                     {"--tls-cert", cert},
		`PEM files of one pair`:                        {"--tls-cert", cert, "--tls-key", otherKey},
		`is empty: write the secret into it`:           {"--password-file", file(t, "\n")},
		`read the secret: open .*nowhere`:              {"--password-file", filepath.Join(dir, "nowhere")},
		`write one like 512mb`:                         {"--max-memory", "4 gigs"},
		`--max-clients must be at least 1`:             {"--max-clients", "0"},
		`"always","everysec"`:                          {"--sync", "never"},
	} {
		p.fails(t, pattern, append(flags, "--dir", dir)...)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("a start that failed made the directory")
	}
}

func (p program) help(t *testing.T) {
	overview, _ := p.run(t)
	_, commands, _ := strings.Cut(overview, "Commands:\n")
	commands, _, _ = strings.Cut(commands, "\nRun ")
	matches(t, commands, `(?m)^  serve `)
	for line := range strings.Lines(commands) {
		if name, _, _ := strings.Cut(strings.TrimPrefix(line, "  "), "  "); strings.TrimSpace(name) != "" {
			help, _ := p.run(t, append(strings.Fields(name), "--help")...)
			matches(t, help, `(?s)Examples?:.*tiebreak `+strings.TrimSpace(name))
		}
	}
}

func (p program) dataFromTheFuture(t *testing.T) {
	dir := t.TempDir()
	server, c := p.serve(t, "--dir", dir, "--manual-clock")
	expect(t, c, "LB.CLOCK 2999-01-01T00:00:00Z", `"OK"`)
	c.Send("SHUTDOWN")
	server.Wait()
	server, c = p.serve(t, "--dir", dir)
	expect(t, c, "LB.CLOCK", `"2999-01-01T00:00:00Z"`)
	c.Send("SHUTDOWN")
	server.Wait()
	matches(t, server.Log(), `WARN msg="the data's time is ahead .* data_time=2999-01-01T`)
}
