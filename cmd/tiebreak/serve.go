package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/server"
)

type serveCommand struct {
	Listen      string `default:"127.0.0.1:6379" placeholder:"ADDR" help:"Address of the RESP port."`
	MemoryOnly  bool   `required:"" help:"Store nothing: the data is gone when the server stops."`
	ManualClock bool   `help:"For tests: time stands still until LB.CLOCK sets it."`
}

func (c *serveCommand) Run() error {
	listener, err := new(access).listen("--listen", c.Listen)
	if err != nil {
		return err
	}
	clock := time.Now
	if c.ManualClock {
		clock = func() time.Time { return time.Unix(0, 0) }
	}
	db := engine.New(engine.WithClock(clock))
	srv := server.New(db, server.Options{ManualClock: c.ManualClock})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, func() { _ = srv.Close() })
	slog.Info("ready", "address", listener.Addr())
	return errors.Join(srv.Serve(listener), srv.Close(), db.Close())
}
