package vfs

import (
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

const errHeld = windows.ERROR_SHARING_VIOLATION

// Rename implements FS. It writes through, since a directory cannot be synced.
func (OS) Rename(from, to string) error {
	source, err := windows.UTF16PtrFromString(from)
	if err != nil {
		return err
	}
	target, err := windows.UTF16PtrFromString(to)
	if err != nil {
		return err
	}
	err = windows.MoveFileEx(source, target, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH)
	if err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}

// OpenDir implements FS.
func (OS) OpenDir(string) (Dir, error) { return noDir{}, nil }

// noDir does nothing, since Windows documents no way to sync a directory.
type noDir struct{}

func (noDir) Sync() error  { return nil }
func (noDir) Close() error { return nil }

// lock holds a file that nobody else may open, and that goes with its handle.
func lock(dir string) (io.Closer, error) {
	path := filepath.Join(dir, "LOCK")
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_WRITE, 0, nil,
		windows.OPEN_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}
