package main

import (
	"context"
	"errors"
	"os"

	"github.com/tiebreakdb/tiebreak/internal/tool/top"
)

type topCommand struct {
	viewFlags
	Count  int    `default:"10" placeholder:"N" help:"How many rows. The default is ${default}."`
	Around string `placeholder:"MEMBER" help:"Show this member and its neighbours, in place of the top."`
	Watch  bool   `help:"Keep the table current until interrupted."`
	clientFlags
}

func (*topCommand) Help() string {
	return `Example:

	tiebreak top arena --around ann --watch`
}

func (c *topCommand) Validate() error {
	if c.Count < 1 {
		return errors.New("--count must be at least 1; export prints a whole board")
	}
	return nil
}

func (c *topCommand) Run() error {
	server, err := c.server()
	if err != nil {
		return err
	}
	query := top.Query{Server: server, View: c.view(), Count: c.Count, Around: c.Around}
	if !c.Watch {
		return query.Print(context.Background(), os.Stdout)
	}
	ctx, stop := interruptible()
	defer stop()
	return query.Watch(ctx, os.Stdout)
}
