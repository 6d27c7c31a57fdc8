package skiplist

import "sync/atomic"

// An End is one end of a List.
type End uint8

// The ends.
const (
	Head End = iota
	Tail
)

// StampRows is how many rows at an end a Stamp stands for.
const StampRows = 128

// A Stamp lets a reader keep what it has made of the rows at one end of a List,
// such as a reply: while the Stamp stays equal, so do those rows. No two Lists
// have the same Stamp, and none has the zero Stamp.
type Stamp struct{ list, changes uint64 }

var lastList atomic.Uint64

// The leaves near an end are flagged, so a write far from it pays only for a
// test of a byte that it has at hand. The flags cover stampSlack rows more than
// they must, and are set afresh after as many changes.
const stampSlack = 64

func (e End) flag() uint8 { return 1 << e }

// Stamp returns the Stamp of an end.
func (l *List) Stamp(end End) Stamp { return Stamp{l.id, l.changes[end]} }

// Rewritten says that the row whose entry is at p has changed, and stays there.
func (l *List) Rewritten(p Place) { l.changed(l.heads.At(p.leaf()).ends) }

// changed must end each write to a leaf that has the given flags.
func (l *List) changed(ends uint8) {
	if ends != 0 {
		l.advanceStamps(ends)
	}
}

func (l *List) advanceStamps(ends uint8) {
	for _, end := range [...]End{Head, Tail} {
		if ends&end.flag() == 0 {
			continue
		}
		l.changes[end]++
		if l.changes[end]%stampSlack == 0 {
			l.flagLeaves(end)
		}
	}
}

// flagLeaves flags the leaves that are near an end, and no others.
func (l *List) flagLeaves(end End) {
	rows := 0
	for leaf := l.outermost(l.height, l.root, end); leaf != none; leaf = l.neighbour(leaf, 1-end) {
		h := l.heads.At(leaf)
		near, flagged := rows <= StampRows+stampSlack, h.ends&end.flag() != 0
		if !near && !flagged {
			return
		}
		rows += int(h.n)
		if near != flagged {
			l.heads.Edit(leaf).ends ^= end.flag()
		}
	}
}
