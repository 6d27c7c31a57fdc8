package command_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// A dump is that of a board, with the time at which it was made.
type dump struct {
	bytes []byte
	now   int64
}

// dumps returns a dump of each board, by its key.
func (c *caller) dumps() map[string]dump {
	all := map[string]dump{}
	err := c.db.Read(0, func(space *state.Space) error {
		for _, key := range space.Boards() {
			var out bytes.Buffer
			b, _ := space.Board(key.Name())
			if err := state.WriteDump(&out, b, space.Now()); err != nil {
				return err
			}
			all[string(key.Name())] = dump{out.Bytes(), space.Now()}
		}
		return nil
	})
	if err != nil {
		c.t.Fatal(err)
	}
	return all
}

// dumpsOfCases returns the boards with which the conversations in test/testdata
// end. Every feature of a board has a conversation, so every feature is among them.
func dumpsOfCases(tb testing.TB) (all []dump) {
	paths, _ := filepath.Glob("../../test/testdata/*/*.txt") // the pattern is well formed
	for _, path := range paths {
		conversation := casetest.Load(tb, path)
		c := newCaller(tb, true)
		for _, words := range conversation.Commands() {
			c.Do(words...)
		}
		for _, d := range c.dumps() {
			all = append(all, d)
		}
	}
	if len(all) < 50 {
		tb.Fatalf("the conversations leave only %d boards", len(all))
	}
	slices.SortFunc(all, func(a, b dump) int { return bytes.Compare(a.bytes, b.bytes) })
	return all
}

func (c *caller) setClock(now int64) { c.Do("LB.CLOCK", period.UTC.Format(now)) }

// stage puts a dump into the hash "pieces", in three pieces.
func (c *caller) stage(dump []byte) {
	n := len(dump)
	c.Do("HSET", "pieces", "0", string(dump[:n/7]), "1", string(dump[n/7:n*9/10]), "2", string(dump[n*9/10:]))
}

func (c *caller) expect(command, want string) {
	c.t.Helper()
	if got := c.Do(strings.Fields(command)...).String(); !strings.Contains(got, want) {
		c.t.Errorf("%s: got %s, want %s", command, got, want)
	}
}

// content returns a dump from its time on, without its checksum. The board's memory,
// which comes before, depends on how the board has grown.
func content(dump []byte) []byte {
	const magicAndLevel = 9
	_, n := binary.Varint(dump[magicAndLevel:])
	return dump[magicAndLevel+n : len(dump)-crc32.Size]
}

func TestRestoreIsForecastByTheSizeOfItsBoard(t *testing.T) {
	for name, board := range map[string]struct{ clauses, write string }{
		"many groups": {"GROUP a GROUP b GROUP c GROUP d GROUP e GROUP f", "SET a 1 SET b 1 SET c 1 SET d 1 SET e 1 SET f 1"},
		"long texts":  {"FIELD note TEXT", "SET note " + strings.Repeat("x", 500)},
	} {
		c := newCaller(t, true)
		c.expect("LB.CREATE b BY score DESC "+board.clauses, "OK")
		for i := range 2000 {
			c.Do(strings.Fields("LB.WRITE b " + strconv.Itoa(i) + " SET score 1 " + board.write)...)
		}
		c.stage(c.dumps()["b"].bytes)
		var forecast op.Forecast
		var took int64
		_ = c.db.Read(0, func(space *state.Space) error {
			forecast.Add(&op.RestoreBoard{Key: []byte("again"), Hash: []byte("pieces")}, space)
			return nil
		})
		c.expect("LB.RESTORE again pieces", "OK")
		_ = c.db.Read(0, func(space *state.Space) error {
			b, err := space.Board([]byte("again"))
			took = int64(b.Memory())
			return err
		})
		if forecast.Peak < took*3/4 || forecast.Peak > took*2 {
			t.Errorf("%s: %d bytes were forecast for a board of %d", name, forecast.Peak, took)
		}
	}
}

func TestEveryBoardIsRestoredWhole(t *testing.T) {
	for _, d := range dumpsOfCases(t) {
		c := newCaller(t, true)
		c.setClock(d.now)
		c.stage(d.bytes)
		c.expect("LB.RESTORE b pieces", "OK")
		c.expect("KEYS *", `["b"]`)
		if !bytes.Equal(content(c.dumps()["b"].bytes), content(d.bytes)) {
			t.Errorf("%v has changed", c.Do("LB.INFO", "b"))
		}
	}
}

// marchBoard returns a dump that was made on 10 March 2026.
func marchBoard(t *testing.T) []byte {
	c := newCaller(t, true)
	c.expect("LB.CLOCK 2026-02-10T00:00:00Z", "OK")
	c.expect("LB.CREATE b BY score DESC PERIOD month ZONE Asia/Tokyo RETAIN 2", "OK")
	c.expect("LB.WRITE b ann SET score 2", "1")
	c.expect("LB.CLOCK 2026-03-10T00:00:00Z", "OK")
	c.expect("LB.WRITE b bob SET score 3", "1")
	return c.dumps()["b"].bytes
}

func TestRestoreAtAnotherTime(t *testing.T) {
	march := marchBoard(t)
	for now, replies := range map[string][]string{
		"2026-02-28T14:59:59Z": {"made at 2026-03-10T00:00:00Z, and the time here is only 2026-02-28T14:59:59Z", "no such board", "no such board"},
		"2026-02-28T15:00:00Z": {"OK", `[[1,"bob","3"]]`, `[[1,"ann","2"]]`},
		"2026-04-20T00:00:00Z": {"OK", "[]", `[[1,"ann","2"]]`},
		"2026-05-01T00:00:00Z": {"OK", "[]", "no such period"},
	} {
		c := newCaller(t, true)
		c.Do("LB.CLOCK", now)
		c.stage(march)
		c.expect("LB.RESTORE b pieces", replies[0])
		c.expect("LB.TOP b 9", replies[1])
		c.expect("LB.TOP b 9 PERIOD 2026-02", replies[2])
		c.expectRestart()
	}
}

func TestARefusedRestoreChangesNothing(t *testing.T) {
	march := marchBoard(t)
	c := newCaller(t, true)
	c.Do("LB.CLOCK", "2026-03-10T00:00:00Z")
	c.Do("SET", "b", "old", "EX", "9")
	c.expect("LB.RESTORE b pieces REPLACE", "there is no hash 'pieces'")
	c.expect("LB.RESTORE c b", "WRONGTYPE")
	c.expect("LB.RESTORE b pieces PX 0", "invalid expire time")
	c.expect("LB.RESTORE b pieces PX", "syntax error")
	body := march[:len(march)-crc32.Size]
	for want, bad := range map[string][]byte{
		"not a dump":        []byte("member,score\nann,2\n"),
		"checksum":          body,
		"bytes follow":      withChecksum(append(bytes.Clone(body), 0)),
		"format version 63": withChecksum(slices.Concat(body[:8], binary.AppendVarint(nil, -63), body[9:])),
	} {
		c.stage(bad)
		c.expect("LB.RESTORE b pieces REPLACE", want)
	}
	c.Do("HDEL", "pieces", "1")
	c.expect("LB.RESTORE b pieces REPLACE", "lacks piece 1")
	c.stage(march)
	c.expect("LB.RESTORE b pieces", "add REPLACE")
	c.expect("GET b", "old")

	c.expect("LB.RESTORE b pieces REPLACE", "OK")
	c.expect("PTTL b", "-1")
	c.stage(march)
	c.expect("LB.RESTORE pieces pieces PX 1500 REPLACE", "OK")
	c.expect("PTTL pieces", "1500")
}

func withChecksum(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(bytes.Clone(body), crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
}

// expectRestart checks that the boards are in order, and that a snapshot of them loads.
func (c *caller) expectRestart() {
	c.t.Helper()
	err := c.db.Read(0, func(space *state.Space) error {
		for _, key := range space.Boards() {
			if err := key.Value().Check(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		c.t.Fatal(err)
	}
	snapshot := c.db.Snapshot()
	defer snapshot.Release()
	var saved bytes.Buffer
	if err := snapshot.Save(&saved); err != nil {
		c.t.Fatal(err)
	}
	if err := core.New(core.Options{}).Restore(&saved); err != nil {
		c.t.Fatalf("the server would not start again: %v", err)
	}
}

// tryDump restores what may be any bytes, under a checksum that is right. If they
// make a board, it must stand up to commands. It reports whether they did.
func tryDump(t *testing.T, body []byte, now int64) bool {
	now = min(max(now, 0), period.MaxTime)
	c := newCaller(t, true)
	defer c.db.Close() //nolint:errcheck // it has no files
	c.setClock(now)
	c.stage(withChecksum(body))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	reply := c.Do("LB.RESTORE", "b", "pieces")
	runtime.ReadMemStats(&after)
	if took := after.TotalAlloc - before.TotalAlloc; took > uint64(8<<20+2000*len(body)) {
		t.Errorf("a dump of %d bytes took %d", len(body), took)
	}
	if reply.Type == casetest.ErrorType {
		c.expect("KEYS *", `["pieces"]`)
		return false
	}
	for _, days := range []int64{0, 1, 400} {
		c.setClock(now + days*24*60*60*1000)
		c.useBoard()
		c.expectRestart()
	}
	c.expect("COPY b again", "1")
	return true
}

// useBoard reads and writes the board b. Any command may be refused.
func (c *caller) useBoard() {
	var periods, fields, groups []string
	members := []string{"ann", "bob", "cy", "newcomer"}
	_ = c.db.Read(0, func(space *state.Space) error {
		b, _ := space.Board([]byte("b"))
		for _, p := range b.Recent(4) {
			periods = append(periods, p.Label)
		}
		for _, field := range b.Definition().Fields {
			if field.Writable() {
				fields = append(fields, field.Name)
			}
			if field.Group {
				groups = append(groups, field.Name)
			}
		}
		return nil
	})
	for _, label := range periods {
		views := [][]string{{}, {"WITHPREVIOUS"}, {"WITHTEAM"}, {"TEAMS"}, {"TEAM", "red"}}
		for _, field := range groups {
			for _, group := range c.Do("LB.GROUPS", "b", field, "3", "PERIOD", label).Items {
				views = append(views, []string{"WHERE", field, group.Items[0].Text, "WITHPREVIOUS"})
			}
		}
		for _, view := range views {
			read := func(words ...string) casetest.Reply {
				return c.Do(slices.Concat(words, []string{"PERIOD", label}, view)...)
			}
			for _, row := range read("LB.TOP", "b", "5").Items {
				members = append(members, row.Items[1].Text)
				read("LB.AROUND", "b", row.Items[1].Text, "3")
			}
		}
	}
	slices.Sort(members)
	for i, member := range slices.Compact(members) {
		c.Do("LB.SHOW", "b", member)
		c.Do("LB.WRITE", "b", member, "ADD", fields[i%len(fields)], "1", "ID", "t"+strconv.Itoa(i), "WITHROW")
		c.Do("LB.WRITE", "b", member, "SET", fields[(i+1)%len(fields)], "1", "WITHPASSED", "3")
		c.Do("ZREVRANK", "b", member, "WITHSCORE")
		c.Do([][]string{
			{"LB.JOIN", "b", "red", member}, {"LB.HIDE", "b", member}, {"LB.ERASE", member, "AS", member + "'"},
			{"LB.LEAVE", "b", member}, {"LB.DEL", "b", member}, {"LB.ERASE", member},
		}[i%6]...)
	}
	c.Do("ZRANGE", "b", "-inf", "+inf", "BYSCORE", "WITHSCORES")
}

func FuzzRestore(f *testing.F) {
	for _, d := range dumpsOfCases(f) {
		f.Add(d.bytes[:len(d.bytes)-crc32.Size], d.now)
	}
	f.Fuzz(func(t *testing.T, body []byte, now int64) { tryDump(t, body, now) })
}

// A fuzzer seldom hits on a varint that is valid but absurd, so this test writes them.
func TestRestoreOfAlteredDumps(t *testing.T) {
	dumps := dumpsOfCases(t)
	numbers := []int64{0, 1, 2, 3, -1, 1 << 26, math.MaxInt64, math.MinInt64, math.MinInt64 + 1}
	random := rand.New(rand.NewPCG(1, 2))
	const tries = 500
	restored := 0
	for range tries {
		d := dumps[random.IntN(len(dumps))]
		body := d.bytes[:len(d.bytes)-crc32.Size]
		at := len(body) - 1 - random.IntN(min(len(body), 100<<random.IntN(5))) // a zone's rules may fill most of it
		old, size := binary.Varint(body[at:])
		number := append(numbers, old-1, old+1)[random.IntN(len(numbers)+2)]
		if tryDump(t, slices.Concat(body[:at], binary.AppendVarint(nil, number), body[at+max(size, 1):]), d.now) {
			restored++
		}
	}
	if restored < tries/20 || restored > tries/2 {
		t.Errorf("%d of %d altered dumps were restored, so the test has lost its aim", restored, tries)
	}
}
