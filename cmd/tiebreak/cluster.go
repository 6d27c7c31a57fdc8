package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/redis/go-redis/v9"
)

type clusterCommand struct {
	Status clusterStatusCommand `cmd:"" help:"Show the group's nodes."`
	Add    clusterAddCommand    `cmd:"" help:"Add a running node that has no data, or give a node a new address."`
	Remove clusterRemoveCommand `cmd:"" help:"Take a node out of the group."`
}

func (*clusterCommand) Help() string {
	return `--server may name any member of the group.

Examples:

    tiebreak cluster status --server db1:6379
    tiebreak cluster add d=db4:7379 --server db1:6379
    tiebreak cluster remove b --server db1:6379`
}

// A member is a node's fields in the reply to LB.CLUSTER STATUS.
type member map[string]string

// A groupClient talks to one node about its group.
type groupClient struct{ *redis.Client }

func (f *clientFlags) withGroup(use func(groupClient) error) error {
	server, err := f.server()
	if err != nil {
		return err
	}
	client, err := server.Client(context.Background())
	if err != nil {
		return err
	}
	return errors.Join(use(groupClient{client}), client.Close())
}

func (g groupClient) members() ([]member, error) {
	ctx := context.Background()
	status := redis.NewMapStringStringSliceCmd(ctx, "LB.CLUSTER", "STATUS")
	if err := g.Process(ctx, status); err != nil {
		return nil, err
	}
	var members []member
	for _, fields := range status.Val() {
		members = append(members, fields)
	}
	return members, nil
}

type clusterStatusCommand struct{ clientFlags }

func (*clusterStatusCommand) Help() string {
	return `Example:

    tiebreak cluster status --server db1:6379`
}

func (c *clusterStatusCommand) Run() error {
	return c.withGroup(func(g groupClient) error {
		members, err := g.members()
		if err != nil {
			return err
		}
		if len(members) == 0 {
			return errors.New("that node is in no group yet: its log says what it waits for")
		}
		if err := printMembers(members); err != nil {
			return err
		}
		if !slices.ContainsFunc(members, func(m member) bool { return m["role"] == "leader" }) {
			return errors.New("that node knows of no leader")
		}
		return nil
	})
}

func printMembers(members []member) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	rows := []string{"NODE\tROLE\tSTATE\tADDRESS\tCLIENTS\tAPPLIED\tLAG"}
	for _, m := range members {
		progress := "-\t-"
		if m["state"] == "up" {
			progress = m["applied"] + "\t" + m["lag-ms"] + " ms"
		}
		rows = append(rows, strings.Join([]string{m["name"], m["role"], m["state"], m["address"], m["clients"], progress}, "\t"))
	}
	_, err := fmt.Fprintln(table, strings.Join(rows, "\n"))
	return errors.Join(err, table.Flush())
}

type clusterAddCommand struct {
	clientFlags
	Member string `arg:"" name:"name=addr" help:"The node's name, and the address at which it listens for the others."`
}

func (*clusterAddCommand) Help() string {
	return `Example:

    tiebreak cluster add d=db4:7379 --server db1:6379`
}

func (c *clusterAddCommand) Run() error {
	name, address, err := parseNode(c.Member)
	if err != nil {
		return err
	}
	return c.withGroup(func(g groupClient) error {
		if err := g.Do(context.Background(), "LB.CLUSTER", "ADD", name, address).Err(); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Added %s. Waiting for it to catch up, which it also does if this is interrupted.\n", name)
		if err := g.awaitVote(name); err != nil {
			return fmt.Errorf("%s was added, and has no vote yet: %w", name, err)
		}
		fmt.Printf("%s has caught up, and votes.\n", name)
		return nil
	})
}

// awaitVote waits for as long as a node is up and joining.
func (g groupClient) awaitVote(name string) error {
	const patience = 10 * time.Second
	for seen := time.Now(); time.Since(seen) < patience; time.Sleep(100 * time.Millisecond) {
		members, err := g.members()
		if err != nil {
			return err
		}
		i := slices.IndexFunc(members, func(m member) bool { return m["name"] == name && m["state"] != "down" })
		if i < 0 {
			continue
		}
		if members[i]["role"] != "joining" {
			return nil
		}
		seen = time.Now()
	}
	return errors.New("it has stopped answering")
}

type clusterRemoveCommand struct {
	clientFlags
	Name string `arg:"" help:"The node's name."`
}

func (*clusterRemoveCommand) Help() string {
	return `Example:

    tiebreak cluster remove b --server db1:6379`
}

func (c *clusterRemoveCommand) Run() error {
	return c.withGroup(func(g groupClient) error {
		if err := g.Do(context.Background(), "LB.CLUSTER", "REMOVE", c.Name).Err(); err != nil {
			return err
		}
		fmt.Printf("Removed %s. Stop it, and delete its directory.\n", c.Name)
		return nil
	})
}
