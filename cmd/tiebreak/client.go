package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
)

// clientFlags are embedded in every subcommand that talks to a server.
type clientFlags struct {
	Server       string `default:"127.0.0.1:6379" placeholder:"ADDR" help:"The server: HOST:PORT, or a redis:// or rediss:// URL. The default is ${default}."`
	PasswordFile string `placeholder:"FILE" help:"Read the server's password from this file."`
}

func (f *clientFlags) server() (*remote.Server, error) {
	return locate(f.Server, f.PasswordFile)
}

// withConn calls use with a connection to the server.
func (f *clientFlags) withConn(use func(*remote.Conn) error) error {
	server, err := f.server()
	if err != nil {
		return err
	}
	conn, err := server.Dial(context.Background())
	if err != nil {
		return err
	}
	defer conn.Close()
	return use(conn)
}

func locate(address, passwordFile string) (*remote.Server, error) {
	password, err := readSecret(passwordFile)
	if err != nil {
		return nil, err
	}
	return remote.Parse(address, password)
}

// interruptible returns a context that the first interrupt ends. A second one
// ends the program.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
