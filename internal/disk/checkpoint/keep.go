package checkpoint

import (
	"os"
	"slices"
	"time"
)

// An Older is a snapshot that a newer one has replaced.
type Older struct {
	Number  uint64
	Segment uint64 // the first segment of the log that follows it

	writtenAt time.Time
}

// Kept says which older snapshots a directory keeps, each with the log after it.
// The one before the newest is always among them. The rest serve KeepHistory.
//
// Its methods return a changed copy, so a caller can store that before using it.
type Kept struct {
	policy   Policy
	older    []Older   // oldest first
	newestAt time.Time // when the newest snapshot was written
}

// Resume returns what a directory keeps as it opens. It has the given older
// snapshots, oldest first, and path returns where a snapshot is.
//
// Ages are taken as of lastUsed, when the directory was last written, and go on
// by the monotonic clock. So neither a wrong clock nor a weekend during which the
// server was stopped costs any history.
func (p Policy) Resume(older []Older, newest uint64, path func(number uint64) string, lastUsed time.Time) Kept {
	now := time.Now()
	if lastUsed.After(now) {
		lastUsed = now
	}
	writtenAt := func(number uint64) time.Time {
		return now.Add(-max(0, lastUsed.Sub(ModTime(path(number)))))
	}
	k := Kept{p, slices.Clone(older), writtenAt(newest)}
	for i := range k.older {
		k.older[i].writtenAt = writtenAt(k.older[i].Number)
	}
	k, _ = k.Expire()
	return k
}

// ModTime returns when a file was last written. A missing file, such as that of
// the empty state, is older than any other.
func ModTime(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Replace notes that a new snapshot has just taken the place of previous.
func (k Kept) Replace(previous Older) Kept {
	previous.writtenAt = k.newestAt
	k.older, k.newestAt = append(slices.Clip(k.older), previous), time.Now()
	k, _ = k.Expire()
	return k
}

// Expire drops the snapshots that are not needed any more, and reports whether
// there were any.
//
// The first that stays is the newest one from before the history begins. Later
// ones only wait to take that role, so those close to each other are thinned out.
// The gaps stay within SaveEvery, which is what bounds the life of an erased name.
func (k Kept) Expire() (_ Kept, changed bool) {
	gap := min(k.policy.SaveEvery, k.policy.KeepHistory/4)
	var kept []Older
	for i, o := range k.older {
		isLast := i == len(k.older)-1
		switch {
		case time.Since(o.writtenAt) >= k.policy.KeepHistory:
			kept = append(kept[:0], o)
		case len(kept) == 0 || isLast || k.older[i+1].writtenAt.Sub(kept[len(kept)-1].writtenAt) > gap:
			kept = append(kept, o)
		}
	}
	changed = len(kept) < len(k.older)
	k.older = kept
	return k, changed
}

// List returns the older snapshots, oldest first. The caller must not change it.
func (k Kept) List() []Older { return k.older }

// HasSnapshot reports whether the older snapshot with a number is kept.
func (k Kept) HasSnapshot(number uint64) bool {
	return slices.ContainsFunc(k.older, func(o Older) bool { return o.Number == number })
}

// HasSegment reports whether a segment is part of the log after an older snapshot.
func (k Kept) HasSegment(number uint64) bool { return len(k.older) > 0 && number >= k.older[0].Segment }
