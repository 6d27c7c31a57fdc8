package vfs

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// ErrLocked says that a directory is in use.
var ErrLocked = errors.New("in use by another process")

// MakeAndLock makes a data directory if there is none, and locks it.
func MakeAndLock(dir string) (io.Closer, error) {
	if dir == "" {
		return nil, errors.New("the name of the data directory is empty")
	}
	if err := MakeDir(dir); err != nil {
		return nil, fmt.Errorf("cannot make the data directory: %w", err)
	}
	return Lock(dir)
}

// Lock takes a directory for the caller alone, or fails at once with ErrLocked.
// The lock ends when it is closed or the process dies, and leaves no trace.
func Lock(dir string) (io.Closer, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory", dir)
	}
	held, err := lock(dir)
	if errors.Is(err, errHeld) {
		return nil, fmt.Errorf("the directory %s is %w: stop that one, or choose another directory", dir, ErrLocked)
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return held, nil
}
