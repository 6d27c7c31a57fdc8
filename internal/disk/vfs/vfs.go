// Package vfs is the part of a file system that decides what survives a crash:
// writing, syncing, renaming and removing. It is passed in, so that a test can
// cut the power at each call (see crashfs). Reading goes straight to package os.
package vfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// FS changes files. No change to a directory is durable before it is synced.
type FS interface {
	// Create makes an empty file that only its owner can read, in place of any other.
	Create(path string) (File, error)
	// Open opens an existing file.
	Open(path string) (File, error)
	Rename(from, to string) error
	Remove(path string) error
	OpenDir(path string) (Dir, error)
}

// A Dir is a directory that is open for syncing.
type Dir interface {
	io.Closer
	Sync() error
}

// A File is open for reading and writing. No change to it is durable before
// Sync, which may run beside WriteAt.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error
}

// OS is the real file system.
type OS struct{}

// Create implements FS.
func (OS) Create(path string) (File, error) { return open(path, os.O_CREATE|os.O_TRUNC) }

// Open implements FS.
func (OS) Open(path string) (File, error) { return open(path, 0) }

// Remove implements FS.
func (OS) Remove(path string) error { return os.Remove(path) }

type osFile struct{ *os.File }

func open(path string, flag int) (File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|flag, 0o600)
	if err != nil {
		return nil, err
	}
	return osFile{f}, nil
}

// Publish makes a file appear at path whole or not at all, also across a crash.
// fill writes it under the name temp, which must be in the same directory.
//
// Publish opens all that it needs before the rename. So if it runs out of
// descriptors, the file at path is the one that was there before.
func Publish(fsys FS, temp, path string, fill func(File) error) (err error) {
	dir, err := fsys.OpenDir(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dir.Close()) }()
	f, err := fsys.Create(temp)
	if err != nil {
		return err
	}
	if err = fill(f); err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = fsys.Rename(temp, path)
	}
	if err != nil {
		return errors.Join(err, fsys.Remove(temp))
	}
	return dir.Sync()
}

// SyncDir makes the changes to a directory durable.
func SyncDir(fsys FS, path string) error {
	dir, err := fsys.OpenDir(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// OutOfDescriptors reports whether err is an open that failed because too many
// files are open. That says nothing of the disk, and may be over in a moment.
func OutOfDescriptors(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

// MakeDir makes a directory and the parents that it lacks, durably.
func MakeDir(path string) error {
	path = filepath.Clean(path)
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	if err := MakeDir(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return SyncDir(OS{}, parent)
}
