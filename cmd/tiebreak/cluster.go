package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
)

type clusterCommand struct {
	Status clusterStatusCommand `cmd:"" help:"Show the cluster's nodes."`
	Add    clusterAddCommand    `cmd:"" help:"Add a running node that has no data, or give a node a new address."`
	Remove clusterRemoveCommand `cmd:"" help:"Take a node out of the cluster."`
}

func (*clusterCommand) Help() string {
	return `--server may name any node of the cluster.

Examples:

    tiebreak cluster status --server db1:6379
    tiebreak cluster add d=db4:7379 --server db1:6379
    tiebreak cluster remove b --server db1:6379`
}

// A member is a node, as LB.CLUSTER STATUS describes it.
type member struct{ name, role, state, address, clients, applied, lag string }

func readMembers(conn *remote.Conn) ([]member, error) {
	status, err := conn.Do("LB.CLUSTER", "STATUS")
	if err != nil {
		return nil, err
	}
	var members []member
	for _, node := range status.Items {
		text := func(name string) string { return node.Field(name).Text }
		members = append(members, member{
			name: text("name"), role: text("role"), state: text("state"), address: text("address"),
			clients: text("clients"), applied: text("applied"), lag: text("lag-ms"),
		})
	}
	return members, nil
}

type clusterStatusCommand struct{ clientFlags }

func (*clusterStatusCommand) Help() string {
	return `Example:

    tiebreak cluster status --server db1:6379`
}

func (c *clusterStatusCommand) Run() error {
	return c.withConn(func(conn *remote.Conn) error {
		members, err := readMembers(conn)
		if err != nil {
			return err
		}
		if len(members) == 0 {
			return errors.New("that node is in no group yet: its log says what it waits for")
		}
		if err := printMembers(members); err != nil {
			return err
		}
		if !slices.ContainsFunc(members, func(m member) bool { return m.role == "leader" }) {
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
		if m.state == "up" {
			progress = m.applied + "\t" + m.lag + " ms"
		}
		rows = append(rows, strings.Join([]string{m.name, m.role, m.state, m.address, m.clients, progress}, "\t"))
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
	return c.withConn(func(conn *remote.Conn) error {
		if _, err := conn.Do("LB.CLUSTER", "ADD", name, address); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Added %s. Waiting for it to catch up, which it also does if this is interrupted.\n", name)
		if err := awaitVote(conn, name); err != nil {
			return fmt.Errorf("%s was added, and has no vote yet: %w", name, err)
		}
		fmt.Printf("%s has caught up, and votes.\n", name)
		return nil
	})
}

// awaitVote waits for as long as a node is up and joining.
func awaitVote(conn *remote.Conn, name string) error {
	const maxSilence = 10 * time.Second
	for seen := time.Now(); time.Since(seen) < maxSilence; time.Sleep(100 * time.Millisecond) {
		members, err := readMembers(conn)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(members, func(m member) bool { return m.name == name && m.state != "down" })
		if i < 0 {
			continue
		}
		if members[i].role != "joining" {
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
	return c.withConn(func(conn *remote.Conn) error {
		if _, err := conn.Do("LB.CLUSTER", "REMOVE", c.Name); err != nil {
			return err
		}
		fmt.Printf("Removed %s. Stop it, and delete its directory.\n", c.Name)
		return nil
	})
}
