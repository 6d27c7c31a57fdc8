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
// A board may keep a table for each period, such as a month, a table of teams,
// and rankings within groups. A [View] chooses one of these to read. Writes and
// reads take O(log n), plus the rows returned, however many rows are tied. A
// [SortedSet] is Redis's: one float for each member.
//
// Each read is of one instant, and so are all the reads within one [DB.Read].
// That and a loop over [View.Rows] hold no lock, so writes go on beside them.
//
// A [Batch] makes many writes at the cost of one lock and one sync. Its Commit
// makes each write that it can, even if it returns an error for another. To
// make all or none, use [Batch.CommitAllOrNone]. Any other call that returns an
// error has changed nothing, unless its disk failed under it (see [ErrReadOnly]),
// or the error is cluster.ErrUncertain.
//
// Everything but a Batch is safe for concurrent use. What a call returns is the
// caller's to keep.
//
// Package persist keeps a DB on disk, and package cluster on several nodes, where
// [DB.WithContext] bounds how long a call waits for the others. Package server
// serves a DB to Redis clients, who see these keys in database 0. The rules of
// ranking are the same there, and docs/boards.md gives them in full.
package engine
