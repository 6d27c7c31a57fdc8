// Package engine ranks rows by several terms, exactly, in memory.
//
// A [DB] holds boards under keys. A [Board] has one row for each member. A row
// has fields, and the board's [Definition] orders rows by terms, each a field
// or the ratio of two. Every row has its own position; its rank counts from 1
// and is its position, unless the definition lets ties share one.
//
//	db := engine.New()
//	defer db.Close()
//
//	arena, err := db.CreateBoard("arena", engine.Definition{
//		By: []engine.Term{engine.Desc("score"), engine.Asc("time")},
//	})
//	change, err := arena.Write("ann", engine.Add("score", 100), engine.Min("time", 50))
//	top, err := arena.Top(10)
//
// A board may keep a table for each period, such as a month, and a table of
// teams. A [View] chooses one of these to read. Writes and reads take O(log n),
// plus the rows returned, however many rows are tied. A [Batch] makes many
// writes at the cost of one lock and one sync. A [SortedSet] is Redis's: one
// float for each member.
//
// Everything but a Batch is safe for concurrent use. A call that returns an
// error has changed nothing, unless its disk or its group failed under it (see
// [ErrReadOnly]). What a call returns is the caller's to keep.
//
// Package persist keeps a DB on disk, and package cluster on a group of nodes.
// Package server serves one to Redis clients, who see these keys in database 0.
// The rules of ranking are the same there, and docs/boards.md gives them in full.
package engine
