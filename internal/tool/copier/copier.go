// Package copier copies the keys of a running Redis, or of another Tiebreak, to a server.
//
// It only reads the source, and only a piece at a time, so it holds none of the
// source's other clients up. The copy is therefore not of one instant: what
// changes while it runs may arrive in either state.
package copier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/tool/progress"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

const (
	keysAtOnce     = 100
	elementsAtOnce = 1000
	// maxElement is the longest argument that the server takes.
	maxElement = 64 << 20
)

// What TYPE says of a key that is not there, of a sorted set and of a board.
const (
	typeSorted = "zset"
	typeNone   = "none"
	typeBoard  = "board"
)

// Copy copies the keys that match a pattern from one database to another, and
// writes to out what it copied and what it skipped, after an error too. It
// draws a bar on messages if that is a terminal.
func Copy(ctx context.Context, from, to *remote.Server, match string, out, messages io.Writer) (err error) {
	c := copier{match: match}
	c.from, err = from.Dial(ctx)
	if err != nil {
		return fmt.Errorf("the source: %w", err)
	}
	defer c.from.Close()
	c.to, err = to.Dial(ctx)
	if err != nil {
		return fmt.Errorf("the destination: %w", err)
	}
	defer c.to.Close()
	// Redis and Tiebreak have the same default address, so they are easily mixed up.
	if _, err := c.to.Do("LB.CLOCK"); err != nil {
		return fmt.Errorf("the server at %s is not Tiebreak (--server names the destination): %w", to, err)
	}
	info := readInfo(c.from)
	// Each key would be replaced by what it held a moment ago, which undoes writes.
	if id := info["run_id"]; id != "" && from.Database() == to.Database() && id == readInfo(c.to)["run_id"] {
		return fmt.Errorf("--from and --server both name the Tiebreak at %s: --from names the Redis to copy from", to)
	}
	doubt, err := c.checkSource(info)
	if err != nil {
		return fmt.Errorf("nothing was copied: %w", err)
	}
	c.report.notes = info.outOfReach(from.Database())
	if doubt != "" {
		c.report.notes = append(c.report.notes, doubt)
	}
	c.fromTiebreak = len(info) == 0 || info["tiebreak_version"] != ""
	c.templates, err = readTemplates(c.to)
	if err != nil {
		return fmt.Errorf("the destination's templates: %w", err)
	}
	bar := progress.Count(messages, "copying", c.total())
	err = c.copyAll(ctx, bar)
	bar.Done()
	if err == nil && len(info) > 0 {
		err = readInfo(c.from).checkLink() // the link may have broken meanwhile
	}
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("the copy is incomplete: %w", context.Cause(ctx))
	} else if err == nil && c.report.failed > 0 {
		err = fmt.Errorf("not every key could be copied: %d failed", c.report.failed)
	}
	_, printErr := io.WriteString(out, c.report.String())
	return errors.Join(err, printErr)
}

type copier struct {
	from, to *remote.Conn
	match    string
	report   report

	fromTiebreak bool // or the source does not say what it is
	templates    []template
}

// A key is one key of the source on its way.
type key struct {
	name   string
	kind   string // its TYPE in the source
	target string // and in the destination
	ttl    int64  // in milliseconds, as PTTL gives it

	// template is the definition of the board that is to replace the target, if any.
	template *boarddef.Definition

	// The piece that was read last: a string's value, or what a scan lists.
	elements []string
	cursor   string // of its next piece
}

// noCursor starts a scan, and marks its end.
const noCursor = "0"

func (k *key) hasMore() bool { return k.cursor != noCursor }

func (k *key) isBoard() bool { return k.kind == typeBoard }

// goesIntoBoard reports whether the key is to be written into a board, not to replace it.
func (k *key) goesIntoBoard() bool { return k.template != nil || k.target == typeBoard && !k.isBoard() }

// The values of PTTL that are no times.
const (
	ttlNever = -1
	ttlGone  = -2
)

func (c *copier) copyAll(ctx context.Context, bar progress.Bar) error {
	for cursor := noCursor; ctx.Err() == nil; {
		reply, err := c.from.Do("SCAN", cursor, "MATCH", cmp.Or(c.match, "*"), "COUNT", strconv.Itoa(keysAtOnce))
		if err != nil {
			return reading(err)
		}
		var names []string
		names, cursor, err = scanStep(reply)
		if err != nil {
			return reading(err)
		}
		if err := c.copyKeys(ctx, names); err != nil {
			return err
		}
		bar.Add(len(names))
		if cursor == noCursor {
			return nil
		}
	}
	return ctx.Err()
}

// scanStep takes apart a reply to a command of the SCAN family.
func scanStep(reply remote.Reply) (elements []string, cursor string, err error) {
	if len(reply.Items) != 2 {
		return nil, "", errors.New("the reply to a scan is not a cursor and a list")
	}
	return reply.Items[1].Texts(), reply.Items[0].Text, nil
}

// total returns how many keys there are to copy, or -1 if that is unknown.
func (c *copier) total() int64 {
	if n, err := integer(c.from.Do("DBSIZE")); err == nil && c.match == "*" {
		return n
	}
	return -1
}

// copyKeys takes a few round trips for all the keys that come in one piece,
// as most do, and then the others one by one.
func (c *copier) copyKeys(ctx context.Context, names []string) error {
	keys, err := c.choose(names)
	if err != nil {
		return err
	}
	if err := c.readPieces(ctx, slices.DeleteFunc(slices.Clone(keys), (*key).isBoard)...); err != nil {
		return err
	}
	var small []*key
	for _, k := range keys {
		switch {
		case k.isBoard():
			err = c.copyBoard(ctx, k)
		case k.goesIntoBoard():
			err = c.intoBoard(ctx, k)
		case k.hasMore() || k.size() > maxSmall:
			err = c.storeLarge(ctx, k)
		case c.usable(k):
			small = append(small, k)
		}
		if err != nil {
			return err
		}
	}
	return c.storeSmall(small)
}

// choose returns the keys that can be copied, and reports the others.
func (c *copier) choose(names []string) ([]*key, error) {
	kinds, err := types(c.from, names)
	if err == nil && c.fromTiebreak {
		err = findBoards(c.from, names, kinds, func(i int) bool { return kinds[i] == typeSorted })
	}
	if err != nil {
		return nil, reading(err)
	}
	targets, err := types(c.to, names)
	if err == nil {
		err = findBoards(c.to, names, targets, func(i int) bool {
			return targets[i] == typeSorted || targets[i] == typeNone && kinds[i] == typeSorted
		})
	}
	if err != nil {
		return nil, writing(err)
	}
	var keys []*key
	for i, name := range names {
		k := &key{name: name, kind: kinds[i], target: targets[i], cursor: noCursor}
		if k.kind == typeSorted && k.target != typeBoard {
			k.template = c.templateFor(name)
		}
		switch _, known := kindNames[k.kind]; {
		case k.kind == typeNone:
			c.report.skip(k, reasonGone)
		case !known:
			c.report.skip(k, "the type "+k.kind+" is not copied")
		case k.goesIntoBoard() && k.kind != typeSorted:
			c.report.fail(k, "a board has that key, and takes only a sorted set or a board", "")
		default:
			keys = append(keys, k)
		}
	}
	return keys, nil
}
