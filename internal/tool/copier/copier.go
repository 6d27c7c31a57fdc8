// Package copier copies the keys of a running Redis to a server.
//
// It only reads the source, and only with the SCAN family, so it holds none of
// Redis's other clients up. The copy is therefore not of one instant: what
// changes while it runs may arrive in either state.
package copier

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/tiebreakdb/tiebreak/internal/tool/progress"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
)

const (
	keysAtOnce     = 100
	elementsAtOnce = 1000
	// maxElement is the longest argument that the server takes.
	maxElement = 64 << 20
)

// What TYPE says of a key that is not there, and of a board.
const (
	typeNone  = "none"
	typeBoard = "board"
)

// Copy copies the keys that match a pattern from one database to another, and
// writes to out what it copied and what it skipped, after an error too. It
// draws a bar on messages if that is a terminal.
func Copy(ctx context.Context, from, to *remote.Server, match string, out, messages io.Writer) (err error) {
	c := copier{match: match}
	c.from, err = from.Client(ctx)
	if err != nil {
		return fmt.Errorf("the source: %w", err)
	}
	defer c.from.Close() //nolint:errcheck // it has only read
	c.to, err = to.Client(ctx)
	if err != nil {
		return fmt.Errorf("the destination: %w", err)
	}
	defer c.to.Close() //nolint:errcheck // every write has had its reply
	// Redis and Tiebreak have the same default address, so this mistake is near at hand.
	if err := c.to.Do(ctx, "LB.CLOCK").Err(); err != nil {
		return fmt.Errorf("the server at %s is not Tiebreak (--server names the destination): %w", to, err)
	}
	info := c.from.InfoMap(ctx).Val() // a hosted Redis may refuse INFO, and is copied all the same
	// Each key would be replaced by what it held a moment ago, which undoes writes.
	if id := info["Server"]["run_id"]; id != "" && from.Database() == to.Database() && id == c.to.InfoMap(ctx, "server").Item("Server", "run_id") {
		return fmt.Errorf("--from and --server both name the Tiebreak at %s: --from names the Redis to copy from", to)
	}
	c.report.notes = outOfReach(info, from.Database())
	bar := progress.Count(messages, "copying", c.total(ctx))
	err = c.copyAll(ctx, bar)
	bar.Done()
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("the copy is incomplete: %w", context.Cause(ctx))
	} else if err == nil && c.report.failed > 0 {
		err = fmt.Errorf("not every key could be copied: %d failed", c.report.failed)
	}
	_, printErr := io.WriteString(out, c.report.String())
	return errors.Join(err, printErr)
}

type copier struct {
	from, to *redis.Client
	match    string
	report   report
}

// A key is one key of the source on its way.
type key struct {
	name   string
	kind   string // its TYPE in the source
	target string // and in the destination
	ttl    int64  // in milliseconds, as PTTL gives it

	// The piece that was read last: a string's value, or what a scan lists.
	elements []string
	cursor   uint64
}

// The values of PTTL that are no times.
const (
	ttlNever = -1
	ttlGone  = -2
)

func (c *copier) copyAll(ctx context.Context, bar progress.Bar) error {
	for cursor := uint64(0); ; {
		names, next, err := c.from.Scan(ctx, cursor, c.match, keysAtOnce).Result()
		if err != nil {
			return reading(err)
		}
		if err := c.copyKeys(ctx, names); err != nil {
			return err
		}
		bar.Add(len(names))
		if cursor = next; cursor == 0 {
			return nil
		}
	}
}

// total returns how many keys there are to copy, or -1 if that is unknown.
func (c *copier) total(ctx context.Context) int64 {
	if n, err := c.from.DBSize(ctx).Result(); err == nil && c.match == "*" {
		return n
	}
	return -1
}

// expiringFields matches a line of INFO keyspace, from Redis or Valkey, that
// counts hashes whose fields have times to live.
var expiringFields = regexp.MustCompile(`(?:subexpiry|keys_with_volatile_items)=[1-9]`)

// outOfReach tells of what the source's INFO shows, and a scan of one database
// does not meet.
func outOfReach(info map[string]map[string]string, database int) (notes []string) {
	if expiringFields.MatchString(info["Keyspace"][fmt.Sprint("db", database)]) {
		notes = append(notes, "The source has hashes whose fields expire one by one (HEXPIRE). Copies of such fields do not expire.")
	}
	for _, name := range slices.Sorted(maps.Keys(info["Keyspace"])) {
		if other := strings.TrimPrefix(name, "db"); other != strconv.Itoa(database) {
			notes = append(notes, fmt.Sprintf("Database %s of the source has keys too: to copy them, end --from with /%[1]s.", other))
		}
	}
	if info["Cluster"]["cluster_enabled"] == "1" {
		notes = append(notes, "The source is one node of a Redis Cluster: copy from each of its primaries.")
	}
	return notes
}

// copyKeys takes a few round trips for all the keys that come in one piece,
// as most do, and then the others one by one.
func (c *copier) copyKeys(ctx context.Context, names []string) error {
	keys, err := c.choose(ctx, names)
	if err != nil {
		return err
	}
	if err := c.readPieces(ctx, keys...); err != nil {
		return err
	}
	var small []*key
	for _, k := range keys {
		switch {
		case k.target == typeBoard:
			err = c.intoBoard(ctx, k)
		case k.cursor != 0 || k.size() > maxSmall:
			err = c.storeLarge(ctx, k)
		case c.usable(k):
			small = append(small, k)
		}
		if err != nil {
			return err
		}
	}
	return c.storeSmall(ctx, small)
}

// choose returns the keys that can be copied, and reports the others.
func (c *copier) choose(ctx context.Context, names []string) ([]*key, error) {
	kinds, err := types(ctx, c.from, names)
	if err != nil {
		return nil, reading(err)
	}
	targets, err := types(ctx, c.to, names)
	if err != nil {
		return nil, writing(err)
	}
	var keys []*key
	for i, name := range names {
		k := &key{name: name, kind: kinds[i], target: targets[i]}
		switch _, known := kindNames[k.kind]; {
		case k.kind == typeNone:
			c.report.skip(k, reasonGone)
		case !known:
			c.report.skip(k, "the type "+k.kind+" is not copied")
		case k.target == typeBoard && k.kind != "zset":
			c.report.fail(k, "a board has that key, and takes only a sorted set", "")
		default:
			keys = append(keys, k)
		}
	}
	return keys, nil
}

func types(ctx context.Context, client *redis.Client, names []string) ([]string, error) {
	pipe := client.Pipeline()
	replies := make([]*redis.StatusCmd, len(names))
	for i, name := range names {
		replies[i] = pipe.Type(ctx, name)
	}
	_, err := pipe.Exec(ctx)
	kinds := make([]string, len(names))
	for i, reply := range replies {
		kinds[i] = reply.Val()
	}
	return kinds, err
}

func reading(err error) error { return fmt.Errorf("reading from the source: %w", err) }

func writing(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("writing to the destination: %w", err)
}
