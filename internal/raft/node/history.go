package node

import (
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/history"
	"github.com/tiebreakdb/tiebreak/internal/raft/store"
)

// OpenHistory opens a node's directory for checking, salvaging or going back. Its
// records are the entries of the log. The last of them may be ones that the
// cluster never committed.
func OpenHistory(path string) (*history.History, error) {
	return history.Open(path, func(path string) (history.Layout, error) {
		layout, err := store.Describe(path)
		layout.Decode = func(command []byte) ([]*core.Batch, error) {
			if command == nil {
				return nil, nil // an entry of Raft's own
			}
			return decodeEntry(command)
		}
		layout.Applied = func(db *core.DB, command []byte) {
			if command != nil {
				db.AddToChecksum(command)
			}
		}
		return layout, err
	})
}
