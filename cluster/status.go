package cluster

import (
	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A Status is what a node knows of its cluster at one moment.
type Status struct {
	// Leading says that this node leads, and so takes writes.
	Leading bool
	// Leader is the name of the node that leads, or empty if this node knows of none.
	Leader string
	// LeaderAdvertise is that node's [Config.Advertise], or empty while it is not known.
	LeaderAdvertise string
}

// Stat returns the status of the node that keeps db. It asks no other node, so a leader
// that is cut off is Leading until it notices. Its writes then fail, so it does no harm
// to the data, but do not use Leading as a lock on anything else.
func Stat(db *engine.DB) (Status, error) {
	node, ok := (*core.DB)(db).Log().(core.ClusterLog)
	if !ok {
		return Status{}, fault.Invalid("the database is not a node of a cluster: open it with cluster.Open")
	}
	known := node.Cluster()
	for _, m := range append([]core.Member{known.Self}, known.Members...) {
		if m.Leader {
			return Status{Leading: known.Self.Leader, Leader: m.Name, LeaderAdvertise: m.Client}, nil
		}
	}
	return Status{}, nil
}
