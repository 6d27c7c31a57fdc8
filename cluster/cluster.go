// Package cluster keeps an [engine.DB] on a cluster of three or five nodes, with
// hashicorp/raft as its log.
//
// One node leads. A write to it returns once a majority has the write on disk,
// and its reads are linearizable. The others serve reads that may lag, and refuse
// writes with an error of the kind [engine.ErrReadOnly]. When the leader fails,
// they elect another. [Stat] tells which node leads.
//
// A call waits a few seconds at most for a majority. [engine.DB.WithContext] can
// end that wait sooner.
//
// Nodes compare checksums of their data. One that differs from a majority logs
// that, and fails every later call, Close included.
//
// Given such a DB, package server tells clients which node leads, and lets
// "tiebreak cluster" change the members. docs/replication.md has the rest.
package cluster

import (
	"cmp"
	"log/slog"
	"maps"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	_ "github.com/tiebreakdb/tiebreak/internal/command/script" // A log may hold scripts.
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/raft/node"
)

// The kinds of error that a node adds to those of package engine.
var (
	// ErrUnavailable refuses a call that did nothing, and can be made again: the
	// node has yet to catch up, or leads and cannot reach a majority.
	ErrUnavailable = core.ErrUnavailable
	// ErrUncertain fails a write that was on its way when the leader lost its majority,
	// or its context ended. The write may still take effect, so repeat it only with an ID.
	ErrUncertain = core.ErrUncertain
)

// A Config describes one node.
type Config struct {
	// Node is this node's name.
	Node string
	// Peers gives, by name, the HOST:PORT at which each node listens for the others,
	// this one included. Once a cluster has formed, it keeps its own list.
	Peers map[string]string
	// Advertise is the HOST:PORT at which clients find this node's server, if it has one.
	Advertise string
	// Secret is what the nodes prove to each other: at least 16 characters, chosen
	// at random. Without it, only loopback addresses are accepted.
	Secret string
	// Insecure accepts any address without a Secret.
	Insecure bool
	// KeepFormat holds the cluster at its present storage format, so that its nodes
	// can go back to the release before. What needs a newer format is refused.
	// Otherwise the leader raises the format once every node can read the new one.
	KeepFormat bool
	// KeepHistory keeps the files that "tiebreak check --until" needs to reach any
	// point this far back on this node. Erased names stay on disk that much longer.
	KeepHistory time.Duration
	// Clock stamps the writes while this node leads. The default is [time.Now].
	Clock func() time.Time
	// MaxClockJump, unless 0, guards the data against a wrong clock, as the argument
	// of persist.WithMaxClockJump does. A new leader also compares its clock with a majority's.
	MaxClockJump time.Duration
	// Logger takes elections, changes of members and failures. The default is [slog.Default].
	Logger *slog.Logger
}

// Open starts the node that is kept in dir, and returns without waiting for the
// others. Closing the DB stops the node.
//
// Nodes with empty directories form a cluster once all the Peers are running. One
// of them may have a directory of package persist instead: its data becomes the
// cluster's, and the directory a node's.
func Open(dir string, config Config) (*engine.DB, error) {
	o := node.Defaults()
	o.Name, o.Peers, o.Advertise = config.Node, maps.Clone(config.Peers), config.Advertise
	o.Secret, o.Insecure, o.KeepFormat = config.Secret, config.Insecure, config.KeepFormat
	o.KeepHistory = config.KeepHistory
	o.Logger = cmp.Or(config.Logger, o.Logger)
	db := core.New(core.Options{Clock: config.Clock, MaxClockJump: config.MaxClockJump, Logger: o.Logger})
	if _, err := node.Open(dir, db, o); err != nil {
		return nil, err
	}
	return (*engine.DB)(db), nil
}
