package script

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/memory"
)

// A pair is a DB and a follower, which before each record starts afresh from a
// snapshot, and so has other hash seeds and other sizes in memory.
type pair struct {
	t       *testing.T
	db      *core.DB
	table   *command.Table
	context *command.Context
	memory  *memory.Limit
}

func newPair(t *testing.T) *pair {
	p := &pair{t: t, table: command.NewTable(command.Group{ACL: acl.Scripting, Commands: Commands(new(Cache), nil)})}
	p.db = core.New(core.Options{Clock: func() time.Time { return time.Unix(1e9, 0) }})
	p.must(p.db.RaiseLevel())
	p.db.Start(p)
	t.Cleanup(func() { p.must(p.db.Close()) })
	p.context = command.NewContext(p.table)
	p.context.Publisher = p
	return p
}

func (p *pair) must(err error) {
	if err != nil {
		p.t.Error(err)
	}
}

func (p *pair) save(db *core.DB) []byte {
	snapshot := db.Snapshot()
	defer snapshot.Release()
	var out bytes.Buffer
	p.must(snapshot.Save(&out))
	return out.Bytes()
}

func (p *pair) Commit(_ context.Context, b *core.Batch) error {
	follower := core.New(core.Options{})
	p.must(follower.Restore(bytes.NewReader(p.save(p.db))))
	record, err := core.DecodeRecord(b.AppendRecord(nil))
	p.must(err)
	follower.Apply(record)
	p.db.Apply(b)
	if follower.Checksum() != p.db.Checksum() || len(p.save(follower)) != len(p.save(p.db)) {
		p.t.Error("the follower differs")
	}
	return nil
}

func (*pair) Confirm(context.Context) error { return nil }
func (*pair) Writable() error               { return nil }
func (*pair) Close() error                  { return nil }
func (*pair) Publish(_, _ []byte) int       { return 5 }

type observer func(step int, space *state.Space, err error)

func (o observer) Observe(step int, space *state.Space, err error) { o(step, space, err) }

// eval runs scripts as one batch, and returns their replies.
func (p *pair) eval(scripts ...string) string {
	c, cmd := p.context, p.table.Named([]byte("eval"))
	defer c.Recycle(cmd)
	b := core.Batch{Steps: make([]core.Step, len(scripts)), Memory: p.memory}
	for i, script := range scripts {
		p.must(c.Prepare(&b.Steps[i], cmd, [][]byte{[]byte("eval"), []byte(script), []byte("0")}))
	}
	b.Observer = observer(func(i int, space *state.Space, err error) {
		if err := c.Reply(cmd, nil, b.Steps[i].Op, space, b.Time, err); err != nil {
			c.Out.Error(command.ErrorText(err))
		}
	})
	c.Out.Rewind(0)
	p.must(p.db.Do(&b))
	return string(c.Out.Buffer)
}

func (p *pair) expect(want string, scripts ...string) {
	p.t.Helper()
	if got := p.eval(scripts...); !strings.Contains(got, want) {
		p.t.Errorf("%s: got %q, want %q", scripts[0], got, want)
	}
}

const fill = `for i = 1, 300 do
	redis.call('zadd', 'z', i, 'm' .. i) redis.call('hset', 'h', i, i) redis.call('sadd', 's', i) redis.call('set', 'k' .. i, i)
end`

func TestFollowerSeesWhatTheLeaderSaw(t *testing.T) {
	p := newPair(t)
	p.eval(fill)
	for _, value := range []string{
		"math.random()", "tostring({})", "redis.call('time')", "redis.call('publish', 'c', 'm')", "redis.call('dbsize')",
		"redis.call('randomkey')", "redis.call('keys', '*')", "redis.call('scan', 0)",
		"redis.call('zscan', 'z', 0)", "redis.call('hscan', 'h', 0)", "redis.call('sscan', 's', 0)", "redis.call('smembers', 's')",
		"redis.call('zrandmember', 'z', 200)", "redis.call('hrandfield', 'h', -9)", "redis.call('hrandfield', 'h', 9)",
	} {
		// The sum is a result, and so goes into the checksum.
		p.expect(":", fmt.Sprintf("return redis.call('incrby', 'sum', tonumber(redis.sha1hex(cjson.encode(%s)):sub(1, 9), 16))", value))
	}
}

func TestFollowerStopsWhereTheLeaderDid(t *testing.T) {
	p := newPair(t)
	p.eval(fill)
	p.expect("budget of work", "local s = ('x'):rep(1e6) while true do pcall(function() redis.call('incr', 'n') s:find('y') end) end")
	p.expect("budget of memory", "while true do pcall(function() redis.call('incr', 'n') local _ = ('x'):rep(math.random(1e7)) end) end")
}

func TestScriptsShareTheRoomThatIsLeft(t *testing.T) {
	p := newPair(t)
	p.eval(fill)
	const room = 2 << 20
	p.memory = memory.NewLimit(room)
	p.memory.Exempt(memory.Used)
	const copies = "while true do redis.call('copy', 'z', 'copy' .. redis.call('incr', 'n')) end"
	if got := p.eval(copies, copies, copies); strings.Count(got, "-OOM") != 3 {
		t.Errorf("got %q", got)
	}
	p.memory = memory.NewLimit(0)
	p.expect(":1\r\n", "local n = tonumber(redis.call('get', 'n')) return n > 50 and n < 150")
	p.expect("-OOM", "redis.call('set', 'k', 'v')")
	p.expect(":1\r\n", "return redis.call('del', 'z')")
}

func TestFollowerKeepsToTheCallersRules(t *testing.T) {
	p := newPair(t)
	rules, err := acl.DecodeRules("game ~game:* +@all -del")
	p.must(err)
	p.context.Rules = rules
	p.expect(":1\r\n", "return redis.call('incr', 'game:n')")
	p.expect("ERR ACL failure in script: No permissions to access a key", "redis.call('incr', 'other')")
	p.expect("has no permissions to run the 'del' command", "redis.call('del', 'game:n')")
}
