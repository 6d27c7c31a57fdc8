package script

import (
	"container/list"
	"crypto/sha1" //nolint:gosec // Redis names scripts by it.
	"encoding/hex"
	"sync"
)

// What a Cache keeps of the scripts that were only evaluated, and not loaded.
const (
	mostEvaluated      = 500
	mostEvaluatedBytes = 4 << 20 // of source
)

// A Cache holds compiled scripts by their SHA-1. It is not stored: a client that is
// told NOSCRIPT sends the script again. The zero value is ready, and safe for concurrent use.
type Cache struct {
	mu             sync.Mutex
	byDigest       map[digest]*cached
	evaluated      list.List // of digests, the most recently used first
	evaluatedBytes int
}

type digest [sha1.Size]byte

type cached struct {
	*compiled
	use *list.Element // nil if it was loaded
}

func digestOf(text []byte) digest { return sha1.Sum(text) } //nolint:gosec // See the import.

func (d digest) String() string { return hex.EncodeToString(d[:]) }

// Len returns the number of scripts.
func (c *Cache) Len() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.byDigest)
}

// named returns the script whose SHA-1 is given in hexadecimal, or nil.
func (c *Cache) named(name []byte) *compiled {
	var d digest
	if len(name) != hex.EncodedLen(len(d)) {
		return nil
	}
	if _, err := hex.Decode(d[:], name); err != nil {
		return nil
	}
	return c.find(d)
}

func (c *Cache) find(d digest) *compiled {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := c.byDigest[d]
	if entry == nil {
		return nil
	}
	if entry.use != nil {
		c.evaluated.MoveToFront(entry.use)
	}
	return entry.compiled
}

// compile returns the script with that source. One that is loaded stays until flush.
func (c *Cache) compile(source []byte, load bool) (script *compiled, err error) {
	d := digestOf(source)
	script = c.find(d)
	switch {
	// Two sources can be made to share a SHA-1, and each node must run the record's.
	case script == nil || string(script.source) != string(source):
		script, err = compile(source, d.String())
	case !load:
		return script, nil
	}
	if err == nil {
		c.add(d, script, load)
	}
	return script, err
}

func (c *Cache) add(d digest, script *compiled, load bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.byDigest[d]; old != nil {
		load = load || old.use == nil
		c.remove(d)
	}
	entry := &cached{compiled: script}
	if !load {
		entry.use = c.evaluated.PushFront(d)
		c.evaluatedBytes += len(script.source)
	}
	if c.byDigest == nil {
		c.byDigest = map[digest]*cached{}
	}
	c.byDigest[d] = entry
	for c.evaluated.Len() > mostEvaluated || c.evaluatedBytes > mostEvaluatedBytes {
		c.remove(c.evaluated.Back().Value.(digest))
	}
}

func (c *Cache) remove(d digest) {
	if entry := c.byDigest[d]; entry.use != nil {
		c.evaluated.Remove(entry.use)
		c.evaluatedBytes -= len(entry.source)
	}
	delete(c.byDigest, d)
}

func (c *Cache) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byDigest, c.evaluatedBytes = nil, 0
	c.evaluated.Init()
}
