//go:build unix

package vfs

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

const errHeld = unix.EWOULDBLOCK

// Rename implements FS.
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// OpenDir implements FS.
func (OS) OpenDir(path string) (Dir, error) { return os.Open(path) }

// lock locks the directory itself: a lock file could be deleted while it is
// held, and could not be made on a read-only disk.
func lock(path string) (io.Closer, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}
