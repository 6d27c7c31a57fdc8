// Package servertest runs a server inside a test's process, and talks to it, or
// to any other RESP server, with a client that shows the bytes as they came.
package servertest

import (
	"cmp"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/server"
)

// A Server listens on a loopback port until its test ends.
type Server struct {
	*server.Server
	DB   *engine.DB
	Addr string
	tb   testing.TB
}

// Start serves a new, empty DB.
func Start(tb testing.TB, options server.Options) *Server {
	tb.Helper()
	var dbOptions []engine.Option
	if options.ManualClock {
		dbOptions = append(dbOptions, engine.WithClock(func() time.Time { return time.Unix(0, 0) }))
	}
	db := engine.New(dbOptions...)
	tb.Cleanup(func() {
		if err := db.Close(); err != nil {
			tb.Error(err)
		}
	})
	return Serve(tb, db, options)
}

// Serve serves db, which the caller closes.
func Serve(tb testing.TB, db *engine.DB, options server.Options) *Server {
	tb.Helper()
	options.Logger = cmp.Or(options.Logger, slog.New(slog.NewTextHandler(tb.Output(), nil)))
	s := &Server{Server: server.New(db, options), DB: db, tb: tb}
	s.Addr = s.Listen(func(l net.Listener) net.Listener { return l })
	return s
}

// Listen serves on one more port, through a listener that wrap makes of it, and
// returns its address.
func (s *Server) Listen(wrap func(net.Listener) net.Listener) string {
	s.tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.tb.Fatal(err)
	}
	served := make(chan error, 1)
	go func() { served <- s.Serve(wrap(listener)) }()
	s.tb.Cleanup(func() {
		if err := cmp.Or(s.Close(), <-served); err != nil {
			s.tb.Error(err)
		}
	})
	return listener.Addr().String()
}

// Dial connects a new client.
func (s *Server) Dial() *Client {
	s.tb.Helper()
	return Dial(s.tb, s.Addr)
}
