package monitor

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/memory"
	"github.com/tiebreakdb/tiebreak/internal/stats"
)

// A collector reads the metrics when they are asked for, so that commands pay
// nothing for Prometheus.
type collector struct {
	db     *core.DB
	server stats.Server
}

// Describe implements prometheus.Collector. It describes nothing in advance,
// since the labels and the metrics of files depend on the server.
func (*collector) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (c *collector) Collect(metrics chan<- prometheus.Metric) {
	out := sink(metrics)
	out.serverMetrics(stats.Of(c.server))
	out.gauge("memory_used_bytes", "Bytes of the heap, to which --max-memory applies.", float64(memory.Used()), nil)
	out.gauge("clock_leap_held_seconds", "How much of the system clock's time the guard holds back.", float64(c.db.ClockStatus().Held)/1000, nil)
	for space := range state.Spaces {
		// Where reads are refused these are left out, and the rest is still of use.
		if keys, rows, err := count(c.db, space); err == nil && (keys > 0 || space == 0) {
			labels := prometheus.Labels{"db": strconv.Itoa(space)}
			out.gauge("keys", "Keys in a database.", float64(keys), labels)
			out.gauge("rows", "Members of a database's sorted sets, and ranked rows of its boards.", float64(rows), labels)
		}
	}
	if files, ok := c.db.Log().(core.DiskLog); ok {
		out.storageMetrics(files.Status())
	}
	if node, ok := c.db.Log().(core.ClusterLog); ok {
		out.clusterMetrics(new(node.Cluster()))
	}
}

// count walks a space a few keys at a time, so that it holds no writer up.
func count(db *core.DB, space int) (keys, rows int, err error) {
	for cursor, more := uint64(0), true; more && err == nil; more = cursor != 0 {
		err = db.ReadKeys(space, func(space *state.Space) error {
			keys = space.Len()
			cursor = space.Scan(cursor, 1000, func(key state.Key) { rows += rowsOf(key.Value()) })
			return nil
		})
	}
	return keys, rows, err
}

func rowsOf(value state.Value) int {
	if ranked, ok := value.(interface{ Len() int }); ok && (value.Type() == "zset" || value.Type() == "board") {
		return ranked.Len()
	}
	return 0
}

type sink chan<- prometheus.Metric

func describe(name, help string, labels prometheus.Labels) *prometheus.Desc {
	return prometheus.NewDesc("tiebreak_"+name, help, nil, labels)
}

func (s sink) gauge(name, help string, value float64, labels prometheus.Labels) {
	s <- prometheus.MustNewConstMetric(describe(name, help, labels), prometheus.GaugeValue, value)
}

func (s sink) counter(name, help string, value uint64, labels prometheus.Labels) {
	s <- prometheus.MustNewConstMetric(describe(name, help, labels), prometheus.CounterValue, float64(value))
}

func (s sink) flag(name, help string, set bool) {
	if set {
		s.gauge(name, help, 1, nil)
	} else {
		s.gauge(name, help, 0, nil)
	}
}

func (s sink) serverMetrics(counters stats.Counters) {
	for name, calls := range counters.Commands {
		s.counter("commands_total", "Commands run.", calls, prometheus.Labels{"command": name})
	}
	s.counter("errors_total", "Error replies.", counters.Errors, nil)
	s.gauge("clients", "Clients connected.", float64(counters.Clients), nil)
	s.gauge("clients_blocked", "Clients waiting in a blocking command.", float64(counters.BlockedClients), nil)
	s.counter("clients_accepted_total", "Connections accepted.", counters.AcceptedClients, nil)
	s.counter("clients_rejected_total", "Connections refused for the limit on clients.", counters.RejectedClients, nil)

	buckets := map[float64]uint64{}
	for bound, n := range counters.Latency.AtMost {
		buckets[bound.Seconds()] = n
	}
	s <- prometheus.MustNewConstHistogram(
		describe("command_duration_seconds", "Time to run a command's batch, waits for the lock and the disk included.", nil),
		counters.Latency.Count, counters.Latency.Seconds, buckets)
}

func (s sink) storageMetrics(status core.DiskStatus) {
	s <- prometheus.MustNewConstSummary(
		describe("fsync_duration_seconds", "Time in syncs of the log.", nil),
		status.Syncs, status.SyncTime.Seconds(), nil)
	s.gauge("log_bytes", "Size of the log.", float64(status.LogBytes), nil)
	s.flag("log_failed", "1 if the log cannot be written, so that writes are refused.", status.WriteErr != nil)
	s.gauge("snapshot_age_seconds", "Time since the newest snapshot.", time.Since(status.LastSave).Seconds(), nil)
	s.gauge("snapshot_bytes", "Size of the newest snapshot.", float64(status.SnapshotBytes), nil)
	s.flag("snapshot_failed", "1 if the last snapshot could not be written.", status.SaveErr != nil)
}

func (s sink) clusterMetrics(g *core.Cluster) {
	_, known := g.Leader()
	voting := 0
	for _, m := range g.Members {
		if m.Voter && m.Up {
			voting++
		}
	}
	s.flag("group_leading", "1 if this node leads its cluster.", g.Self.Leader)
	s.flag("group_has_leader", "1 if this node knows of a leader.", known)
	s.gauge("group_term", "Raft's term, which each election raises.", float64(g.Term), nil)
	s.gauge("group_nodes", "Members of the cluster.", float64(len(g.Members)), nil)
	s.gauge("group_voters_up", "Members that have a vote and answer this node.", float64(voting), nil)
	if !g.Loading {
		s.gauge("group_lag_seconds", "The most by which this node's data is older than the leader's.", g.Lag.Seconds(), nil)
	}
}
