package copier

import (
	"net"
	"strings"
	"testing"

	"github.com/tidwall/redcon"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// mockPair has a source that holds the string k, but for the replies that are
// given, by command and in RESP. A command's last reply is repeated.
func mockPair(t *testing.T, given map[string][]string) *pair {
	usual := map[string]string{
		"PING": "+PONG", "INFO": noPermission, "HELLO": "*2\r\n+role\r\n+replica", "DBSIZE": ":1",
		"SCAN": "*2\r\n+0\r\n*1\r\n+k", "TYPE": "+string", "GET": "+v", "PTTL": ":-1",
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	answer := func(conn redcon.Conn, command redcon.Command) {
		name := string(command.Args[0])
		reply, known := usual[name]
		if replies := given[name]; replies != nil {
			reply, given[name] = replies[0], replies[min(1, len(replies)-1):]
		} else if !known {
			reply = "-ERR unknown command"
		}
		conn.WriteRaw([]byte(reply + "\r\n"))
	}
	go redcon.Serve(listener, answer, nil, nil) //nolint:errcheck // it ends with its listener
	to := servertest.Start(t, server.Options{})
	return &pair{t: t, fromAddr: listener.Addr().String(), toAddr: to.Addr, to: to.Dial()}
}

const noPermission = "-NOPERM User reader has no permissions to run the 'info' command"

// replicaInfo returns a replica's reply to INFO, with the fields about its link.
func replicaInfo(link string) string {
	fields := "# Replication\r\nrole:slave\r\nmaster_host:127.0.0.1\r\nmaster_port:1\r\n" + strings.ReplaceAll(link, " ", "\r\n") + "\r\n"
	return strings.TrimSuffix(string(redcon.AppendBulkString(nil, fields)), "\r\n")
}

func TestOtherKindsOfSource(t *testing.T) {
	up := replicaInfo("master_link_status:up master_sync_in_progress:0")
	down := replicaInfo("master_link_status:down master_sync_in_progress:0 master_link_down_since_seconds:42")
	never := replicaInfo("master_link_status:down master_sync_in_progress:0 master_link_down_since_seconds:-1")
	syncing := replicaInfo("master_link_status:down master_sync_in_progress:1 master_link_down_since_seconds:-1")
	for name, c := range map[string]struct {
		replies         map[string][]string
		keys            string
		failure, report string
	}{
		"replica":         {map[string][]string{"INFO": {up}}, "1", "", "skipped: 0\n"},
		"cut off":         {map[string][]string{"INFO": {down}}, "0", "cut off from its primary for 42 seconds", ""},
		"never connected": {map[string][]string{"INFO": {never}}, "0", "has not reached its primary", ""},
		"syncing":         {map[string][]string{"INFO": {syncing}}, "0", "copy from the primary at 127.0.0.1:1", ""},
		"cut off midway":  {map[string][]string{"INFO": {up, down}}, "1", "cut off", "skipped: 0\n"},
		"no INFO":         {nil, "1", "", "allow the user +info, or copy from the primary.\n"},
		"no INFO or keys": {map[string][]string{"DBSIZE": {":0"}}, "0", "a replica with no keys", ""},
		"cluster replica": {map[string][]string{"TYPE": {"-MOVED 7629 127.0.0.1:1"}}, "0", "each of the cluster's primaries", ""},
		"first release":   {map[string][]string{"INFO": {up}, "TYPE": {"+board"}}, "0", "", "upgrade it (such as 'k')\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := mockPair(t, c.replies)
			report, err := p.copy("*")
			if (err != nil) != (c.failure != "") || err != nil && !strings.Contains(err.Error(), c.failure) || !strings.HasSuffix(report, c.report) {
				t.Errorf("got %v\n%s", err, report)
			}
			p.expect("DBSIZE", c.keys)
		})
	}
}

func TestAUserWhoMayOnlyRead(t *testing.T) {
	p := newPair(t)
	p.run(p.from, "ACL SETUSER reader on >secret ~rank:* +@read", "ZADD rank:a 1 a", "SET private x")
	p.fromAddr = "reader:secret@" + p.fromAddr
	if report, err := p.copy("rank:*"); err != nil || !strings.HasSuffix(report, "1 sorted set\nKeys skipped: 0\n") {
		t.Errorf("got %v\n%s", err, report)
	}
	if _, err := p.copy("*"); err == nil || !strings.Contains(err.Error(), "leave keys out with --match") {
		t.Errorf("got %v", err)
	}
	p.fromAddr += "/1"
	if _, err := p.copy("*"); err == nil || !strings.Contains(err.Error(), "needs +select") {
		t.Errorf("got %v", err)
	}
}

func TestHyperLogLogsAreNotTakenForStrings(t *testing.T) {
	p := newPair(t)
	p.run(p.from, "PFADD sparse a", "PFADD dense"+many(5000, "%d"), "SET word HYLLIC")
	if report, err := p.copy("*"); err != nil || !strings.Contains(report, "1 string\nKeys skipped: 2\n       2 because a HyperLogLog") {
		t.Errorf("got %v\n%s", err, report)
	}
	p.expect("KEYS *", `["word"]`)
}
