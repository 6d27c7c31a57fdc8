package monitor_test

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/http/monitor"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

func TestIdleConnectionsMakeWayAndBusyOnesDoNot(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	entered, release := make(chan string), make(chan struct{})
	server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		entered <- r.URL.Path
		<-release
	})}
	go func() { _ = monitor.Serve(server, listener, 2) }()
	defer func() { _ = server.Close() }()
	get := func(path string) *servertest.Client {
		c := servertest.Dial(t, listener.Addr().String())
		c.Write("GET " + path + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
		return c
	}

	first := get("/first")
	<-entered
	idle := servertest.Dial(t, listener.Addr().String())
	second := get("/second")
	<-entered
	if rest := idle.Rest(); rest != "" {
		t.Errorf("the idle connection got %q before it was closed", rest)
	}

	third := get("/third")
	select {
	case path := <-entered:
		t.Fatalf("%s ran beside two other requests", path)
	case release <- struct{}{}:
	}
	<-entered
	close(release)
	for i, c := range []*servertest.Client{first, second, third} {
		if reply := c.Rest(); !strings.HasPrefix(reply, "HTTP/1.1 200") {
			t.Errorf("request %d got %q", i+1, reply)
		}
	}
}
