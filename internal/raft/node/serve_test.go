package node

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

func TestNodesNameTheLeader(t *testing.T) {
	cl, a, b, c := formed(t)
	host, port, _ := net.SplitHostPort(a.addr())
	_, portB, _ := net.SplitHostPort(b.addr())
	for _, n := range cl.nodes {
		client := n.dial()
		client.expect("SENTINEL get-master-addr-by-name tiebreak", fmt.Sprintf("=[%q,%q]", host, port))
		client.expect("SENTINEL get-master-addr-by-name other", "=null")
		client.expect("SENTINEL masters", `[["name","tiebreak","ip","127.0.0.1","port","`+port+`","flags","master"`, `"num-other-sentinels","2","quorum","2"`)
		client.expect("SENTINEL master other", "No such master")
		client.expect("SENTINEL replicas tiebreak", `"port","`+portB+`","flags","slave"`, c.addr())
		client.expect("LB.CLUSTER STATUS", `"name","a","role","leader","state","up"`, `"name","c","role","follower"`)
		client.expect("INFO replication", `node:`+n.name, `leader:a\r`, "voter:1", "lag_entries:0")
	}
	leader, follower := a.dial(), b.dial()
	leader.expect("ROLE", `["master",`, `["127.0.0.1","`+portB+`",`)
	leader.expect("INFO replication", "role:master", "connected_slaves:2", "port="+portB+",state=online", "lag_ms:0")
	leader.expect("HELLO 2", `"role","master"`)
	follower.expect("ROLE", `["slave","127.0.0.1",`+port+`,"connected",`)
	follower.expect("INFO replication", "role:slave", "master_port:"+port, "master_link_status:up")
	follower.expect("HELLO 2", `"role","replica"`)

	b.crash()
	leader.await("SENTINEL replicas tiebreak", `"port","`+portB+`","flags","s_down,slave"`)
	leader.expect("SENTINEL sentinels tiebreak", `"name","b","ip","127.0.0.1","port","`+portB+`","flags","s_down,sentinel"`)
	leader.expect("INFO replication", "connected_slaves:1")

	page := a.get("/metrics")
	for _, want := range []string{"group_leading 1", "group_has_leader 1", "group_nodes 3", "group_voters_up 2", "group_lag_seconds 0", "log_failed 0"} {
		if !strings.Contains(page.Body.String(), "\ntiebreak_"+want+"\n") {
			t.Errorf("the metrics lack %s", want)
		}
	}
}

// These are the greetings of StackExchange.Redis's two kinds of connection.
func TestOnlyASentinelsClientIsToldOfSentinelMode(t *testing.T) {
	_, a, _, _ := formed(t)
	toSentinel, toData := a.dial(), a.dial()
	toSentinel.do("HELLO 2")
	toSentinel.expect("INFO server", "redis_mode:standalone")
	toSentinel.do("SENTINEL masters", "INFO replication")
	toSentinel.expect("INFO server", "redis_mode:sentinel")
	toSentinel.expect("INFO", "redis_mode:standalone")
	toData.do("HELLO 2", "CLIENT SETNAME app", "CONFIG GET databases", "SENTINEL masters", "INFO replication")
	toData.expect("INFO server", "redis_mode:standalone")
}

func TestFollowerReadsRefusesWritesAndSaysHowFarItLags(t *testing.T) {
	cl, a, b, _ := formed(t)
	leader, follower := a.dial(), b.dial()
	leader.do("SET k 1")
	follower.await("GET k", `="1"`)
	const readOnly = "=error: READONLY You can't write against a read only replica."
	follower.expect("SET k 2", readOnly)
	follower.expect("BZPOPMIN queue 0", readOnly)
	follower.do("MULTI", "INCR k")
	follower.expect("EXEC", readOnly)

	cl.isolate(b)
	leader.do("SET k 3")
	written := time.Now()
	time.Sleep(200 * time.Millisecond)
	follower.expect("GET k", `="1"`)
	if least, lag := time.Since(written), b.Cluster().Lag; lag < least {
		t.Errorf("the follower claims a lag of %v, and lacks a write of %v ago", lag, least)
	}
	cl.heal()
	follower.await("GET k", `="3"`)

	// Restarted, it has yet to apply its log again, and must not show the time before.
	b.crash()
	cl.isolate(b)
	b.start()
	follower = b.dial()
	follower.expect("GET k", "error: LOADING")
	follower.expect("INFO", "loading:1", "master_link_status:down")
	follower.expect("SET k 4", "error: READONLY", "no leader")
	cl.heal()
	follower.await("GET k", `="3"`)
}

func TestLeaderRunsReadsInPlaceWatchesAndBlocks(t *testing.T) {
	cl, a, b, _ := formed(t)
	one, other := a.dial(), a.dial()
	one.Write("INCR n\r\nGET n\r\nINCR n\r\nGET n\r\nZADD n 1 x\r\n")
	for _, want := range []string{`1`, `"1"`, `2`, `"2"`, "error: WRONGTYPE"} {
		if got := one.Read().JSON(); !strings.HasPrefix(got, want) {
			t.Fatalf("a pipeline got %s, want %s", got, want)
		}
	}

	one.do("WATCH n", "MULTI", "SET lost 1")
	other.do("INCR n")
	one.expect("EXEC", "=null")
	one.do("WATCH n", "MULTI", "SET kept 1", "GET kept")
	one.expect("EXEC", `=["OK","1"]`)

	one.Send("BZPOPMIN", "queue", "0")
	other.await("INFO clients", "blocked_clients:1")
	other.do("ZADD queue 1 first 2 second")
	if got := one.Read().JSON(); got != `["queue","first","1"]` {
		t.Errorf("BZPOPMIN got %s", got)
	}
	cl.awaitSameData()
	follower := b.dial()
	follower.expect("MGET lost kept", `=[null,"1"]`)
	follower.expect("ZRANGE queue 0 -1", `=["second"]`)
}

func TestWaitCountsFollowersThatHaveApplied(t *testing.T) {
	cl, a, b, c := formed(t)
	leader := a.dial()
	leader.do("SET k 1")
	leader.expect("WAIT 2 0", "=2")
	b.dial().expect("GET k", `="1"`)
	b.dial().expect("WAIT 0 0", "cannot be used with replica")
	cl.isolate(c)
	leader.do("SET k 2")
	leader.expect("WAIT 1 0", "=1")
	leader.expect("WAIT 2 20", "=1")
}

func TestMemoryLimitIsTheLeadersAlone(t *testing.T) {
	cl := newCluster(t, "a", "b", "c")
	a, b := cl.nodes[0], cl.nodes[1]
	b.serving.MaxMemory = 1
	cl.start()
	a.dial().do("SET k 1")
	b.dial().await("GET k", `="1"`)
	b.elect()
	leader := b.dial()
	leader.expect("SET more 1", "error: OOM")
	leader.expect("DEL k", "=1")
	cl.awaitSameData()
}

func TestWithoutAMajorityCommandsFail(t *testing.T) {
	cl := newCluster(t, "a", "b", "c").electing()
	cl.start()
	var leader *testNode
	var writer, reader *servertest.Client
	cl.eventually(func() error {
		leader = cl.leader()
		writer, reader = leader.dial().Client, leader.dial().Client
		return testClient{reader, t}.check("ROLE", "master")
	})
	cl.isolate(leader)
	// A connection that the node has closed by now gets no reply at all.
	_, _ = io.WriteString(writer.Conn, "SET k 1\r\n")
	_, _ = io.WriteString(reader.Conn, "GET k\r\n")
	if got := writer.Rest(); got != "" && !strings.HasPrefix(got, "-UNCERTAIN ") && !strings.HasPrefix(got, "-READONLY ") {
		t.Errorf("a write got %q", got)
	}
	if got := reader.Rest(); got != "" && !strings.HasPrefix(got, "-TRYAGAIN ") {
		t.Errorf("a read got %q", got)
	}
	leader.awaitStepDown()
	alone := leader.dial()
	alone.expect("SET k 2", "error: READONLY", "no leader")
	alone.expect("SENTINEL get-master-addr-by-name tiebreak", "=null")
	alone.expect("LB.CLUSTER REMOVE a", "error: TRYAGAIN", "no leader")
}

func TestLeaderThatDoesNotStepDownStillAnswersInTime(t *testing.T) {
	cl := newCluster(t, "a", "b", "c")
	a := cl.nodes[0]
	a.options.CommitTimeout = 2 * time.Second
	cl.start()
	client := a.dial()
	cl.isolate(a)
	client.expect("INCR n", "error: UNCERTAIN")
	client.expect("INCR n", "error: TRYAGAIN", "not made")
	client.expect("GET n", "error: TRYAGAIN")
	cl.heal()
	client.await("GET n", `="1"`) // the first had been sent, and commits now
	client.expect("PING", `="PONG"`)
	cl.awaitSameData()
}

func TestTimeIsTheLeadersWhateverTheClocksSay(t *testing.T) {
	cl := newCluster(t, "a", "b", "c")
	start := time.Date(2026, 3, 1, 23, 0, 0, 0, time.UTC)
	for i, offset := range []time.Duration{0, -1000 * time.Hour, 1000 * time.Hour} {
		cl.nodes[i].timing.Clock = func() time.Time { return start.Add(offset) }
	}
	cl.start()
	a, slow, fast := cl.nodes[0], cl.nodes[1], cl.nodes[2]
	a.dial().do("SET k v EX 60", "LB.CREATE arena BY score DESC PERIOD DAY",
		"LB.WRITE arena zoe ADD score 5 ID first", "LB.WRITE arena abe ADD score 5")
	const top = `=[[1,"zoe","5"],[2,"abe","5"]]`
	same := func(top, value string) {
		t.Helper()
		cl.awaitSameData()
		for _, n := range cl.nodes {
			client := n.dial()
			client.expect("LB.TOP arena 5", top)
			client.expect("GET k", value)
		}
	}
	same(top, `="v"`)

	slow.elect() // Time does not go back, so the write is still remembered.
	slow.dial().expect("LB.WRITE arena zoe ADD score 5 ID first", "=1")
	same(top, `="v"`)

	fast.elect()
	fast.dial().expect("GET k", "=null")
	same("=[]", "=null")
}

// A node that loads a snapshot skips keys that the others have yet to free. That
// must not change which transactions it aborts.
func TestWatchMeansTheSameAfterASnapshot(t *testing.T) {
	cl := newCluster(t, "a", "b", "c")
	for _, n := range cl.nodes {
		n.timing.Clock, n.serving.ManualClock = func() time.Time { return time.Unix(0, 0) }, true
	}
	cl.start()
	a, b := cl.nodes[0], cl.nodes[1]
	one, other := a.dial(), a.dial()
	one.do("SET gone 1 EX 1", "DEL gone") // The others still expect work at its deadline.
	cl.awaitCaughtUp()
	b.stop()
	b.start()
	one.do("LB.CLOCK 2026-01-01T00:00:00Z", "WATCH k", "MULTI", "SET aborted 1")
	other.do("SET k 1")
	one.expect("EXEC", "=null")
	cl.awaitCaughtUp()
	b.dial().expect("EXISTS aborted", "=0")
	cl.awaitSameData()
}
