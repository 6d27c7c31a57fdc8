// Package checkpoint is the policy for snapshots: when to take one, how to pace
// it, when writes must wait for it, and which ones to keep. A single server and
// a node of a cluster both follow it. How a snapshot is stored is up to them.
package checkpoint

import (
	"fmt"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A Policy holds the limits that a Saver works to. Start from Defaults.
type Policy struct {
	// SaveAfter starts a snapshot when the log since the newest one is this many
	// bytes longer than a quarter of that snapshot.
	SaveAfter int64
	// SaveEvery starts a snapshot when the newest one is this old, unless the log
	// is empty. An erased name therefore leaves the disk within twice this time.
	SaveEvery time.Duration
	// RetryAfter is the pause after a failed snapshot before one starts by itself.
	RetryAfter time.Duration
	// Allowance makes writes wait for the snapshot that is under way when the
	// whole log is this many bytes longer than the newest snapshot. Three snapshots
	// are on disk at that time, so a directory stays within four of them plus this.
	Allowance int64
	// KeepHistory keeps older snapshots and their log, beyond that bound, so that any
	// point this far back can be reached. Erased names stay on disk that much longer.
	KeepHistory time.Duration
}

// Defaults returns the policy that the documentation promises.
func Defaults() Policy {
	return Policy{SaveAfter: 64 << 20, SaveEvery: time.Hour, RetryAfter: 10 * time.Second, Allowance: 512 << 20}
}

// Check returns an error if a user has set a limit that makes no sense.
func (p Policy) Check() error {
	if p.KeepHistory < 0 {
		return fault.Invalid(fmt.Sprintf("the history to keep cannot be negative, as %v is", p.KeepHistory))
	}
	return nil
}

// Usage counts the bytes of a directory.
type Usage struct {
	Snapshot int64 // the newest snapshot
	Log      int64 // the records since the snapshot before it
	Unsaved  int64 // those of the records that a new snapshot would add
	// CutOff says that the snapshot before the newest holds other data, though Log
	// may be 0. That happens when the newest came from another node.
	CutOff bool
}

// isDue reports whether a snapshot should start, when the newest has the given age.
func (p Policy) isDue(u Usage, age time.Duration) bool {
	return u.Unsaved > u.Snapshot/4+p.SaveAfter || (u.Log > 0 || u.CutOff) && age >= p.SaveEvery
}

// isFull reports whether writes have outrun the snapshots.
func (p Policy) isFull(u Usage) bool { return u.Log > u.Snapshot+p.Allowance }
