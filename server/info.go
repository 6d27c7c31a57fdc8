package server

import (
	"fmt"
	"math/bits"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/memory"
	"github.com/tiebreakdb/tiebreak/internal/version"
)

func (s *Server) infoCommands() []command.Command {
	return []command.Command{
		{Name: "info", Arity: -1, ACL: acl.Dangerous, Syntax: "[section...]", Summary: "Returns the server's status and counters.", Local: s.info},
	}
}

var infoSections = []struct {
	title     string
	write     func(*Server, *report)
	onRequest bool // left out by default
}{
	{title: "Server", write: (*Server).infoServer},
	{title: "Clients", write: (*Server).infoClients},
	{title: "Memory", write: (*Server).infoMemory},
	{title: "Persistence", write: (*Server).infoPersistence},
	{title: "Stats", write: (*Server).infoStats},
	{title: "Replication", write: (*Server).infoReplication},
	{title: "CPU", write: (*Server).infoCPU},
	{title: "Commandstats", write: (*Server).infoCommandStats, onRequest: true},
	{title: "Cluster", write: (*Server).infoCluster},
	{title: "Keyspace", write: (*Server).infoKeyspace},
}

func (s *Server) info(c *command.Context, args [][]byte) error {
	asked := func(names ...string) bool {
		return slices.ContainsFunc(args[1:], func(arg []byte) bool { return command.KeywordAmong(arg, names...) != "" })
	}
	usual := len(args) == 1 || asked("default")
	var r report
	if caller, ok := c.Caller.(*conn); ok {
		r.address, r.asSentinel = caller.client.local, caller.wantsSentinelMode(args)
	}
	for _, section := range infoSections {
		if usual && !section.onRequest || asked("all", "everything", strings.ToLower(section.title)) {
			r.section(section.title)
			section.write(s, &r)
		}
	}
	c.Out.Text(r.String())
	return nil
}

func (s *Server) infoServer(r *report) {
	r.text("redis_version", redisVersion)
	r.text("redis_mode", choose(r.asSentinel, "sentinel", "standalone"))
	r.text("tiebreak_version", version.String())
	r.text("go_version", runtime.Version())
	r.text("os", runtime.GOOS+" "+runtime.GOARCH)
	r.number("arch_bits", bits.UintSize)
	r.number("process_id", int64(os.Getpid()))
	r.text("run_id", s.runID)
	if _, port, err := net.SplitHostPort(r.address); err == nil {
		r.text("tcp_port", port)
	}
	r.number("server_time_usec", time.Now().UnixMicro())
	clock := s.db.ClockStatus()
	r.number("clock_leap_held_seconds", clock.Held/1000)
	r.flag("clock_refuses_writes", clock.Refusal != nil)
	uptime := s.uptime()
	r.number("uptime_in_seconds", int64(uptime/time.Second))
	r.number("uptime_in_days", int64(uptime/(24*time.Hour)))
}

func (s *Server) infoClients(r *report) {
	stats := s.readCounters()
	r.number("connected_clients", int64(stats.Clients))
	r.number("maxclients", int64(s.options.MaxClients))
	r.number("blocked_clients", int64(stats.BlockedClients))
	r.number("pubsub_clients", int64(len(slices.DeleteFunc(s.clients(), func(c *conn) bool { return !c.client.subscribed() }))))
}

func (s *Server) infoMemory(r *report) {
	r.size("used_memory", memory.Used())
	r.size("used_memory_rss", memory.Resident())
	r.number("number_of_cached_scripts", int64(s.scripts.Len()))
	r.size("maxmemory", s.options.MaxMemory)
	r.text("maxmemory_policy", "noeviction")
}

// infoPersistence calls snapshots RDB and the log AOF, for the tools that watch Redis.
func (s *Server) infoPersistence(r *report) {
	_, stored := s.diskLog()
	status := s.diskStatus()
	r.flag("loading", s.cluster().Loading)
	r.number("storage_format", int64(s.db.Level()))
	r.number("rdb_changes_since_last_save", int64(status.Unsaved))
	r.flag("rdb_bgsave_in_progress", status.Saving)
	r.number("rdb_last_save_time", status.LastSave.Unix())
	r.outcome("rdb_last_bgsave", status.SaveErr)
	r.flag("aof_enabled", stored)
	r.number("aof_rewrite_in_progress", 0)
	r.outcome("aof_last_write", status.WriteErr)
	if stored {
		r.number("aof_current_size", status.LogBytes)
		r.number("aof_base_size", status.SnapshotBytes)
	}
}

func (s *Server) infoStats(r *report) {
	stats := s.readCounters()
	var calls uint64
	for _, n := range stats.Commands {
		calls += n
	}
	r.number("total_connections_received", int64(stats.AcceptedClients))
	r.number("total_commands_processed", int64(calls))
	r.number("rejected_connections", int64(stats.RejectedClients))
	// Where reads are refused, the line is left out.
	_ = s.db.ReadKeys(0, func(space *state.Space) error {
		r.number("expired_keys", space.State().Expired())
		return nil
	})
	r.number("evicted_keys", 0)
	r.number("keyspace_hits", s.counters.hits.Load())
	r.number("keyspace_misses", s.counters.misses.Load())
	r.number("pubsub_channels", int64(s.broker.count(channelTopic)))
	r.number("pubsub_patterns", int64(s.broker.count(patternTopic)))
	r.number("total_error_replies", int64(stats.Errors))
}

func (s *Server) infoCPU(r *report) {
	if system, user, ok := processorTime(); ok {
		r.text("used_cpu_sys", fmt.Sprintf("%.6f", system.Seconds()))
		r.text("used_cpu_user", fmt.Sprintf("%.6f", user.Seconds()))
	}
}

func (s *Server) infoCommandStats(r *report) {
	byName := func(a, b *command.Command) int { return strings.Compare(a.FullName, b.FullName) }
	for _, cmd := range slices.SortedFunc(slices.Values(s.commands.All()), byName) {
		c := &s.counters.commands[cmd.ID]
		calls, rejected, micros := c.calls.Load(), c.rejected.Load(), float64(c.time.Load())/1e3
		if calls > 0 || rejected > 0 {
			r.text("cmdstat_"+cmd.FullName, fmt.Sprintf("calls=%d,usec=%.0f,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
				calls, micros, micros/float64(max(calls, 1)), rejected, c.failed.Load()))
		}
	}
}

func (s *Server) infoCluster(r *report) { r.number("cluster_enabled", 0) }

func (s *Server) infoKeyspace(r *report) {
	// Where reads are refused, the other sections matter all the more.
	_ = s.db.ReadKeys(0, func(first *state.Space) error {
		for i := range state.Spaces {
			if space := first.State().Space(i); space.Len() > 0 {
				r.text(fmt.Sprint("db", i), fmt.Sprintf("keys=%d,expires=%d,avg_ttl=0", space.Len(), space.Expiring()))
			}
		}
		return nil
	})
}
