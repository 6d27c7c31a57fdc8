package command

import (
	"math"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

const (
	errScanCursor = Error("ERR invalid cursor")
	errNoValues   = Error("ERR NOVALUES option can only be used in HSCAN")
)

const scanSyntax = "cursor [MATCH pattern] [COUNT count]"

// A scanCall is a call of SCAN, ZSCAN, HSCAN or SSCAN.
type scanCall struct {
	cursor   uint64
	count    int
	match    func(name []byte) bool // nil without MATCH
	typeName []byte
	typed    bool // TYPE was given
	noValues bool
	// whole asks for all entries at once, in an order that is the same on every node.
	whole bool

	found [][]byte
}

// parseOptions reads what follows the cursor of the named command.
func (s *scanCall) parseOptions(c *Context, command string, args [][]byte) (err error) {
	var pattern []byte
	filtered := false
	for s.count = 10; len(args) > 0; {
		name, taken := args[0], 2
		switch hasValue := len(args) > 1; {
		case hasValue && Is(name, "count"):
			count, err := ParseInt(args[1])
			if err != nil {
				return err
			}
			if count < 1 {
				return ErrSyntax
			}
			s.count = int(min(count, math.MaxInt32))
		case hasValue && Is(name, "match"):
			pattern, filtered = args[1], true
		case hasValue && Is(name, "type") && command == "scan":
			s.typeName, s.typed = args[1], true
		case Is(name, "novalues") && command == "hscan":
			s.noValues, taken = true, 1
		case Is(name, "novalues"):
			return errNoValues
		default:
			return ErrSyntax
		}
		args = args[taken:]
	}
	if filtered {
		s.match, err = c.matcher(pattern)
	}
	return err
}

func (s *scanCall) matches(name []byte) bool { return s.match == nil || s.match(name) }

func (s *scanCall) reply(c *Context, next uint64) {
	c.Out.Array(2)
	c.Out.BulkString(strconv.FormatUint(next, 10))
	c.Out.Array(len(s.found))
	for i := 0; i < len(s.found) && !c.full(); i++ {
		c.Out.Bulk(s.found[i])
	}
}

func scanKeys(c *Context, space *state.Space, args [][]byte) error {
	cursor, ok := number.ParseCursor(args[1])
	if !ok {
		return errScanCursor
	}
	s := scanCall{cursor: cursor}
	if err := s.parseOptions(c, "scan", args[2:]); err != nil {
		return err
	}
	s.reply(c, c.scanKeys(space, s.cursor, s.count, func(key state.Key) {
		if (!s.typed || Is(s.typeName, key.Value().Type())) && s.matches(key.Name()) {
			s.found = append(s.found, key.Name())
		}
	}))
	return nil
}

// scansValue makes the handler of a scan of one key, with Redis's order of
// checks: the cursor, the key, and only if that exists the options.
func scansValue[V interface{ Len() int }](read func(*state.Space, []byte) (V, error), scan func(*scanCall, V) (next uint64)) readFunc {
	return func(c *Context, space *state.Space, args [][]byte) error {
		cursor, ok := number.ParseCursor(args[2])
		if !ok {
			return errScanCursor
		}
		value, err := read(space, args[1])
		if err != nil {
			return err
		}
		s := scanCall{cursor: cursor}
		if key := space.Find(args[1]); !key.Exists() {
			s.reply(c, 0)
			return nil
		}
		if err := s.parseOptions(c, commandName(args), args[3:]); err != nil {
			return err
		}
		if c.Script != nil {
			s.whole, s.count = true, value.Len()
		}
		if rows := min(s.count, value.Len()); !c.long(rows) && c.reserve(rows*bytesPerResultRow) {
			s.reply(c, scan(&s, value))
		}
		return nil
	}
}

var (
	zscan = scansValue((*state.Space).Sorted, (*scanCall).sorted)
	hscan = scansValue(readHash, (*scanCall).table)
	sscan = scansValue(readSet, func(s *scanCall, set *hash.Table) uint64 {
		s.noValues = true
		return s.table(set)
	})
)

func (s *scanCall) sorted(set zset.Reader) (next uint64) {
	var entries []zset.Entry
	if s.whole {
		entries = set.Range(nil, 0, set.Len())
	} else {
		entries, next = set.Scan(nil, s.cursor, s.count)
	}
	for _, entry := range entries {
		if s.matches(entry.Member) {
			s.found = append(s.found, entry.Member, entry.Score.Append(nil))
		}
	}
	return next
}

func (s *scanCall) table(t *hash.Table) (next uint64) {
	visit := func(entry hash.Entry) {
		if !s.matches(entry.Name) {
			return
		}
		s.found = append(s.found, entry.Name)
		if !s.noValues {
			s.found = append(s.found, entry.Value)
		}
	}
	if !s.whole {
		return t.Scan(s.cursor, s.count, visit)
	}
	for entry := range t.All {
		visit(entry)
	}
	return 0
}
