package copier

import (
	"cmp"
	"context"
	"crypto/rand"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
)

const (
	// maxSmall keeps a transaction of small keys well within the server's limits.
	maxSmall = 1 << 20
	// stagingLife is how long half of a large key outlasts a copy that was killed.
	stagingLife = 10 * time.Minute
)

// readPieces reads the next piece of each key, and then its time to live,
// which also shows whether the key is still there.
func (c *copier) readPieces(ctx context.Context, keys ...*key) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var commands [][]string
	for _, k := range keys {
		commands = append(commands, k.readCommand(), []string{"PTTL", k.name})
	}
	replies, err := c.from.Pipeline(commands...)
	if err != nil {
		return reading(err)
	}
	for i, k := range keys {
		if err := k.takePiece(replies[2*i], replies[2*i+1]); err != nil {
			return reading(err)
		}
	}
	return nil
}

var scanCommands = map[string]string{"zset": "ZSCAN", "hash": "HSCAN", "set": "SSCAN"}

func (k *key) readCommand() []string {
	if k.kind == "string" {
		return []string{"GET", k.name}
	}
	return []string{scanCommands[k.kind], k.name, k.cursor, "COUNT", strconv.Itoa(elementsAtOnce)}
}

func (k *key) takePiece(piece, ttl remote.Reply) (err error) {
	if piece.Nil || remote.IsRefusal(piece.Err(), "WRONGTYPE") {
		k.elements, k.cursor, k.ttl = nil, noCursor, ttlGone
		return nil
	}
	k.ttl, err = integer(ttl, cmp.Or(piece.Err(), ttl.Err()))
	if err != nil {
		return err
	}
	if k.kind == "string" {
		k.elements = []string{piece.Text}
		return nil
	}
	k.elements, k.cursor, err = scanStep(piece)
	return err
}

func (k *key) size() int {
	size := len(k.name)
	for _, element := range k.elements {
		size += len(element)
	}
	return size
}

// hyperLogLog matches the start of a HyperLogLog, which TYPE calls a string.
var hyperLogLog = regexp.MustCompile(`^HYLL[\x00\x01]\x00{3}`)

// usable reports whether a key's last piece can be written. If not, it adds why to the report.
func (c *copier) usable(k *key) bool {
	switch {
	case k.ttl == ttlGone:
		c.report.skip(k, reasonGone)
	case k.kind == "string" && hyperLogLog.MatchString(k.elements[0]):
		c.report.skip(k, "a HyperLogLog is not copied")
	case len(k.name) > maxElement || slices.ContainsFunc(k.elements, func(s string) bool { return len(s) > maxElement }):
		c.report.fail(k, "a value is longer than 64 MiB", "")
	default:
		return true
	}
	return false
}

// storeSmall replaces keys that came in one piece, in one transaction.
func (c *copier) storeSmall(keys []*key) error {
	var tx transaction
	for _, k := range keys {
		tx.add("DEL", k.name)
		tx.addPiece(k, k.name)
		tx.addExpiry(k)
	}
	return c.commit(tx, keys...)
}

// storeLarge builds a key under another name, so that readers never see a
// part of it and a failure leaves the old value alone.
func (c *copier) storeLarge(ctx context.Context, k *key) error {
	staging := newStagingName()
	if k.kind == typeSorted && c.templateFor(staging) != nil {
		c.report.fail(k, "a template would make a board of it on its way, under a name that starts with tiebreak-copy:", "")
		return nil
	}
	for c.usable(k) {
		var tx transaction
		tx.addPiece(k, staging)
		if !k.hasMore() {
			tx.add("PERSIST", staging)
			tx.add("RENAME", staging, k.name)
			tx.addExpiry(k)
			return c.commit(tx, k)
		}
		tx.addStagingExpiry(staging)
		if err := c.commit(tx); err != nil {
			return err
		}
		if err := c.readPieces(ctx, k); err != nil {
			return err
		}
	}
	_, err := c.to.Do("DEL", staging)
	return writing(err)
}

func newStagingName() string { return "tiebreak-copy:" + rand.Text() }

// commit runs a transaction, and reports the keys that it completes as copied.
func (c *copier) commit(tx transaction, completed ...*key) error {
	if len(tx) > 0 {
		if _, err := doAll(c.to, slices.Concat(transaction{{"MULTI"}}, tx, transaction{{"EXEC"}})); err != nil {
			return writing(err)
		}
	}
	for _, k := range completed {
		c.report.copied(k)
	}
	return nil
}

// A transaction is a list of commands for the destination.
type transaction [][]string

func (tx *transaction) add(command ...string) { *tx = append(*tx, command) }

var writeCommands = map[string]string{"zset": "ZADD", "hash": "HSET", "set": "SADD", "string": "SET"}

// addPiece adds a key's last piece to the key called name. Scores travel as
// the source printed them.
func (tx *transaction) addPiece(k *key, name string) {
	if len(k.elements) == 0 {
		return // a scan may find nothing in a step
	}
	command := append([]string{writeCommands[k.kind], name}, k.elements...)
	if k.kind == "zset" {
		for pair := range slices.Chunk(command[2:], 2) {
			slices.Reverse(pair) // ZSCAN lists the member first, and ZADD takes the score first
		}
	}
	tx.add(command...)
}

// addExpiry passes on the time that is left, as the two clocks may differ.
func (tx *transaction) addExpiry(k *key) {
	if k.ttl != ttlNever {
		tx.add("PEXPIRE", k.name, strconv.FormatInt(k.ttl, 10))
	}
}

func (tx *transaction) addStagingExpiry(staging string) {
	tx.add("PEXPIRE", staging, strconv.FormatInt(stagingLife.Milliseconds(), 10))
}
