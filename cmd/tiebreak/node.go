package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/cluster"
	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// nodeFlags make a server one node of a cluster.
type nodeFlags struct {
	Node              string   `and:"cluster" placeholder:"NAME" help:"Be the node of this name in a cluster."`
	Cluster           nodeList `and:"cluster" placeholder:"NAME=ADDR,..." help:"The address at which each node of the cluster listens for the others."`
	Advertise         string   `placeholder:"ADDR" help:"The address at which clients are told to find this node. The default is that of --listen."`
	ClusterSecretFile string   `placeholder:"FILE" help:"Admit only nodes that have the secret in this file. Needed beyond loopback."`
}

// A nodeList is a flag's addresses of nodes, by name.
type nodeList map[string]string

func (l *nodeList) UnmarshalText(text []byte) error {
	*l = nodeList{}
	for item := range strings.SplitSeq(string(text), ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		name, address, err := parseNode(item)
		if err != nil {
			return err
		}
		if _, repeated := (*l)[name]; repeated {
			return fmt.Errorf("the node %s is listed twice", fault.Quote(name))
		}
		(*l)[name] = address
	}
	return nil
}

func parseNode(text string) (name, address string, err error) {
	name, address, found := strings.Cut(text, "=")
	if !found {
		return "", "", fmt.Errorf("%s must be NAME=HOST:PORT, such as a=10.0.0.1:7379", fault.Quote(text))
	}
	return strings.TrimSpace(name), strings.TrimSpace(address), nil
}

func (c *serveCommand) validateNode() error {
	switch {
	case c.Node == "" && (c.Advertise != "" || c.ClusterSecretFile != "" || len(c.Cluster) > 0):
		return errors.New("--cluster, --advertise and --cluster-secret-file are for a node of a group: name it with --node")
	case c.Node != "" && (c.MemoryOnly || c.Sync != "always"):
		return errors.New("a node of a group syncs every write to disk: leave out --memory-only and --sync")
	}
	return nil
}

func (c *serveCommand) openNode(clients net.Addr, clock func() time.Time, maxJump time.Duration) (*engine.DB, error) {
	secret, err := readSecret(c.ClusterSecretFile)
	if err != nil {
		return nil, err
	}
	return cluster.Open(c.Dir, cluster.Config{
		Node: c.Node, Peers: c.Cluster, Advertise: cmp.Or(c.Advertise, c.listensAt(clients)),
		Secret: secret, Insecure: c.Insecure, KeepFormat: c.KeepFormat, KeepHistory: c.KeepHistory,
		Clock: clock, MaxClockJump: maxJump,
	})
}

// halted returns a channel that is closed if db is a node that stops itself.
func halted(db *engine.DB) <-chan struct{} {
	if node, ok := (*core.DB)(db).Log().(core.ClusterLog); ok {
		return node.Halted()
	}
	return nil
}

// listensAt returns --listen with the port that it got. If it stands for every
// interface, the host is the one at which other nodes find this one.
func (c *serveCommand) listensAt(bound net.Addr) string {
	host, _, _ := net.SplitHostPort(c.Listen) // It has been bound.
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host, _, _ = net.SplitHostPort(c.Cluster[c.Node]) // cluster.Open reports a bad one.
	}
	_, port, _ := net.SplitHostPort(bound.String())
	return net.JoinHostPort(host, port)
}
