package serve

import (
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

func (p program) maxMemory(t *testing.T) {
	server, c := p.serve(t, "--max-memory", "16mb", "--sync", "everysec")
	value, stored := strings.Repeat("x", 64<<10), 0
	for c.Do("SET", strconv.Itoa(stored), value).Err() == nil && stored < 512 {
		stored++
	}
	if stored < 160 || stored > 256 {
		t.Fatalf("%d values of 64 KiB fit in 16 MiB", stored)
	}

	// A restart loses nothing to a lower limit, and evicts nothing.
	server.Kill()
	server, c = p.serve(t, "--max-memory", "8mb", "--dir", server.Dir)
	expect(t, c, "ZADD z 1 a", "error: OOM")
	expect(t, c, "LB.CREATE arena BY score DESC", "error: OOM")
	expect(t, c, "DBSIZE", strconv.Itoa(stored))
	for i := range stored - 1 {
		expect(t, c, "DEL "+strconv.Itoa(i), "1")
	}
	eventually(t, "writes are taken again", func() bool { return c.Do("ZADD", "z", "1", "a").Err() == nil })
	matches(t, server.Log(), "level=WARN msg=.over --max-memory already")
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

const descriptors = 100

func (p program) serveWithFewDescriptors(t *testing.T, flags ...string) (*casetest.Process, *servertest.Client) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no ulimit")
	}
	limited := file(t, "#!/bin/sh\nulimit -n "+strconv.Itoa(descriptors)+"\nexec '"+string(p)+"' \"$@\"\n")
	server, c := program(limited).serve(t, flags...)
	expect(t, c, "SET before 1", `"OK"`)
	return server, c
}

func (p program) moreClientsThanDescriptors(t *testing.T) {
	server, c := p.serveWithFewDescriptors(t)
	fit, err := strconv.Atoi(matches(t, server.Log(), `level=WARN .*raise ulimit -n.* max_clients=(\d+)`))
	must(t, err)
	for range fit - 1 {
		expect(t, servertest.Dial(t, server.Addr()), "PING", `"PONG"`)
	}
	for range descriptors {
		matches(t, servertest.Dial(t, server.Addr()).Rest(), "^-ERR max number of clients reached")
	}
	expect(t, c, "SAVE", `"OK"`)
}

func (p program) moreVisitorsThanDescriptors(t *testing.T) {
	server, c := p.serveWithFewDescriptors(t, "--http", "127.0.0.1:0")
	const request = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n"
	for i := range 2 * descriptors {
		// One says nothing, one stops halfway, and one is answered and stays.
		servertest.Dial(t, httpAddr(t, server)).Write([]string{"", request, request + "\r\n"}[i%3])
	}
	last := servertest.Dial(t, httpAddr(t, server))
	last.Write(request + "Connection: close\r\n\r\n")
	matches(t, last.Rest(), "^HTTP/1.1 200")
	expect(t, servertest.Dial(t, server.Addr()), "GET before", `"1"`)
	expect(t, c, "SAVE", `"OK"`)
	if log := server.Log(); strings.Contains(log, "too many open files") {
		t.Errorf("descriptors ran out:\n%s", log)
	}
}
