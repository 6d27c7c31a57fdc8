package local

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// NodeFile marks the directory of a node in a cluster, which package store keeps.
const NodeFile = "NODE"

// refuseNode keeps a single server from starting, empty, beside a node's data.
func refuseNode(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, NodeFile)); err != nil {
		return nil
	}
	return fault.Invalid(fmt.Sprintf("%s is the directory of a node in a group: serve it with --node and --cluster, "+
		"or copy its data for a single server with 'tiebreak check --dir %[1]s --salvage NEWDIR'", dir))
}

// Used reports whether a single server has stored anything in dir.
func Used(dir string) bool {
	entries, err := list(dir)
	return err == nil && !unused(entries)
}

// Remove deletes a single server's files, once a cluster has been founded on its
// data. The caller holds the directory's lock.
func Remove(fsys vfs.FS, dir string) error {
	entries, err := list(dir)
	for _, e := range entries {
		err = errors.Join(err, fsys.Remove(filepath.Join(dir, e.name)))
	}
	return errors.Join(err, vfs.SyncDir(fsys, dir))
}
