package copier

import (
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/server"
)

// A pair is a real Redis and a server to copy it to.
type pair struct {
	t                *testing.T
	fromAddr, toAddr string
	from, to         *servertest.Client
}

func newPair(t *testing.T) *pair {
	t.Helper()
	p := &pair{t: t, fromAddr: redistest.Start(t), toAddr: servertest.Start(t, server.Options{}).Addr}
	p.from, p.to = servertest.Dial(t, p.fromAddr), servertest.Dial(t, p.toAddr)
	return p
}

// run sends commands whose arguments are set off by single spaces.
func (p *pair) run(c *servertest.Client, commands ...string) (last servertest.Reply) {
	p.t.Helper()
	for _, command := range commands {
		last = c.Do(strings.Split(command, " ")...)
		if last.Err() != nil {
			p.t.Fatalf("%.80s: %v", command, last.Err())
		}
	}
	return last
}

func (p *pair) expect(command, want string) {
	p.t.Helper()
	if got := p.run(p.to, command).JSON(); got != want {
		p.t.Errorf("%s:\ngot  %.300s\nwant %.300s", command, got, want)
	}
}

func (p *pair) copy(match string) (report string, err error) {
	from, _ := remote.Parse(p.fromAddr, "")
	to, _ := remote.Parse(p.toAddr, "")
	var out strings.Builder
	err = Copy(p.t.Context(), from, to, match, &out, io.Discard)
	return out.String(), err
}

// many repeats a pattern for 0 to n-1, which it gets as its only argument.
func many(n int, pattern string) string {
	var words strings.Builder
	for i := range n {
		fmt.Fprintf(&words, " "+pattern, i)
	}
	return words.String()
}

func sorted(reply servertest.Reply, stride int) []string {
	var entries []string
	for entry := range slices.Chunk(reply.Items, stride) {
		entries = append(entries, entry[0].Raw+entry[stride-1].Raw)
	}
	slices.Sort(entries)
	return entries
}

func TestEveryTypeArrivesWithItsExpiry(t *testing.T) {
	p := newPair(t)
	p.run(p.from,
		"ZADD z 0.1 a -inf b 1e300 \xff\r\n 2 ", "ZADD large:z"+many(5000, "%d.5 m%[1]d"),
		"HSET h f v e ", "HSET large:h"+many(5000, "f%d v%[1]d"),
		"SADD s 1 2", "SADD large:s"+many(5000, "m%d"),
		"SET \x00 \xfe", "SET empty ", "SET large:string "+strings.Repeat("x", 2<<20), "MSET"+many(500, "k%d v%[1]d"),
		"EXPIRE z 5000", "EXPIRE large:h 5000", "EXPIRE empty 5000", "EXPIRE s 99999999999",
		"RPUSH list a", "XADD stream * f v")
	p.run(p.to, "SET h stale EX 100", "ZADD large:z 1 stale", "EXPIRE large:z 100", "SET other kept")

	report, err := p.copy("*")
	want := `Keys copied: 509, of which 2 replaced a key
       2 hashes
       2 sets
       2 sorted sets
     503 strings
Keys skipped: 2
       1 because the type list is not copied (such as 'list')
       1 because the type stream is not copied (such as 'stream')
`
	if err != nil || report != want {
		t.Fatalf("got %v\n%s", err, report)
	}
	p.expect("DBSIZE", "510")
	for command, stride := range map[string]int{
		"ZRANGE z 0 -1 WITHSCORES": 2, "ZRANGE large:z 0 -1 WITHSCORES": 2, "HGETALL h": 2, "HGETALL large:h": 2,
		"SMEMBERS s": 1, "SMEMBERS large:s": 1, "MGET \x00 empty large:string" + many(500, "k%d"): 1,
	} {
		if !slices.Equal(sorted(p.run(p.to, command), stride), sorted(p.run(p.from, command), stride)) {
			t.Errorf("%.30s differs", command)
		}
	}
	for key, want := range map[string]int64{"z": 5000, "large:h": 5000, "empty": 5000, "s": 99999999999, "h": -1, "large:z": -1} {
		if got, _ := strconv.ParseInt(p.run(p.to, "TTL "+key).Text, 10, 64); got > want || got < want-1000 || (got < 0) != (want < 0) {
			t.Errorf("TTL %s: got %d, want %d", key, got, want)
		}
	}
}

func TestASortedSetGoesIntoItsBoardInRedissOrder(t *testing.T) {
	p := newPair(t)
	for key, definition := range map[string]string{"first": "DESC", "last": "DESC TIES LAST", "up": "ASC", "uplast": "ASC TIES LAST"} {
		p.run(p.from, "ZADD "+key+many(3000, "0.1 m%d")+" 7 b 7 a -2 c")
		p.run(p.to, "LB.CREATE "+key+" BY score "+definition+" FIELD score DECIMAL 1")
	}
	if report, err := p.copy("*"); err != nil || !strings.Contains(report, "4 sorted sets into boards\n") {
		t.Fatalf("got %v\n%s", err, report)
	}
	for _, command := range []string{"ZREVRANGE first", "ZREVRANGE last", "ZRANGE up", "ZRANGE uplast"} {
		p.expect(command+" 0 -1", p.run(p.from, command+" 0 -1").JSON())
	}
	p.expect("LB.TOP first 3", `[[1,"b","7.0"],[2,"a","7.0"],[3,"m999","0.1"]]`)
}

func TestABoardIsLeftAloneIfItsKeyDoesNotFit(t *testing.T) {
	p := newPair(t)
	p.run(p.from, "ZADD b:half"+many(3000, "1 m%d")+" 0.5 odd", "SET b:text x", "ZADD b:ratio 1 a", "SET b:fine x", "SET unmatched x")
	p.run(p.to, "LB.CREATE b:half BY score DESC", "LB.CREATE b:text BY score DESC", "LB.CREATE b:ratio BY a/b DESC")
	report, err := p.copy("b:*")
	for _, want := range []string{"copied: 1,", "skipped: 3", "the score of 'odd': field 'score' is INT and cannot hold 0.5", "takes only a sorted set", "is a ratio"} {
		if err == nil || !strings.Contains(report, want) {
			t.Errorf("want an error and %q; got %v\n%s", want, err, report)
		}
	}
	for _, key := range []string{"b:half", "b:text", "b:ratio"} {
		p.expect("LB.COUNT "+key, "0")
	}
	p.expect("MGET b:fine unmatched", `["x",null]`)
}

func TestKeysOutOfReachAreMentioned(t *testing.T) {
	p := newPair(t)
	p.run(p.from, "SET a 0", "SELECT 3", "SET b 3")
	if report, err := p.copy("*"); err != nil || !strings.HasSuffix(report, "skipped: 0\nDatabase 3 of the source has keys too: to copy them, end --from with /3.\n") {
		t.Errorf("got %v\n%s", err, report)
	}
	p.expect("MGET a b", `["0",null]`)

	// The port of its bus is by default 10,000 above its own, where there may be none.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	bus := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	_ = listener.Close()
	p.fromAddr = redistest.Start(t, "--cluster-enabled", "yes", "--cluster-port", bus)
	if report, err := p.copy("*"); err != nil || !strings.Contains(report, "one node of a Redis Cluster") {
		t.Errorf("got %v\n%s", err, report)
	}
}

func TestNothingIsWrittenToARedis(t *testing.T) {
	p := newPair(t)
	p.toAddr = p.fromAddr
	if _, err := p.copy("*"); err == nil || !strings.Contains(err.Error(), "is not Tiebreak") {
		t.Errorf("got %v", err)
	}
}

func TestADatabaseIsNotCopiedOntoItself(t *testing.T) {
	address := servertest.Start(t, server.Options{}).Addr
	p := &pair{t: t, fromAddr: address, toAddr: address, to: servertest.Dial(t, address)}
	p.run(p.to, "SET k v")
	if _, err := p.copy("*"); err == nil || !strings.Contains(err.Error(), "both name") {
		t.Errorf("got %v", err)
	}
	p.toAddr += "/1"
	if _, err := p.copy("*"); err != nil {
		t.Fatal(err)
	}
	p.run(p.to, "SELECT 1")
	p.expect("GET k", `"v"`)
}

func TestTheExpiryOfFieldsIsNotDroppedInSilence(t *testing.T) {
	p := newPair(t)
	p.run(p.from, "HSET h f v")
	if report, err := p.copy("*"); err != nil || strings.Contains(report, "HEXPIRE") {
		t.Errorf("got %q, %v", report, err)
	}
	p.run(p.from, "HEXPIRE h 1000 FIELDS 1 f")
	if report, err := p.copy("*"); err != nil || !strings.Contains(report, "HEXPIRE") {
		t.Errorf("got %q, %v", report, err)
	}
}
