// Package crashfs is a file system for tests that knows what a power cut would
// leave of one directory.
//
// It works on real files, since bbolt takes no others. Beside them it keeps each
// file's content as of its last sync, and the directory's entries as of its own.
// Whatever differs is at risk, a sector or an entry at a time, in any order.
package crashfs

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
)

const sectorSize = 512

// The kinds of Call.
const (
	Create   = "create"
	Write    = "write"
	Truncate = "truncate"
	Sync     = "sync"
	Rename   = "rename"
	Remove   = "remove"
	OpenDir  = "opendir"
	SyncDir  = "syncdir"
)

// A Call is one change to the file system, or the opening of the directory.
type Call struct {
	Kind string
	Name string // of the file, without its directory
}

// FS implements vfs.FS for one directory.
type FS struct {
	dir string

	mu      sync.Mutex
	before  func(Call) error
	files   map[string]*inode
	durable map[string]*inode
}

type inode struct {
	synced []byte
	// dropped holds the sectors that a failed sync marked as clean, as Linux does.
	// They can be read, but never reach the disk unless they are written again.
	dropped map[int]bool
}

// New returns the file system of dir, whose present files count as durable.
func New(dir string) (*FS, error) {
	image, err := ReadImage(dir)
	fs := &FS{dir: dir, files: map[string]*inode{}}
	for name, content := range image {
		fs.files[name] = &inode{synced: content}
	}
	fs.durable = maps.Clone(fs.files)
	return fs, err
}

// Before sets a function that runs before each call, and may block it or take
// an Image. If it returns an error the call fails with that: a write after
// storing the first half of its sectors, a sync after dropping what was unsynced.
func (fs *FS) Before(hook func(Call) error) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.before = hook
}

// call runs the hook, and then change with the hook's verdict, under the lock.
func (fs *FS) call(kind, path string, change func(name string, injected error) error) error {
	name := filepath.Base(path)
	fs.mu.Lock()
	hook := fs.before
	fs.mu.Unlock()
	var injected error
	if hook != nil {
		injected = hook(Call{kind, name})
	}
	if injected != nil && kind != Write && kind != Sync {
		return injected
	}
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return errors.Join(injected, change(name, injected))
}

// Create implements vfs.FS.
func (fs *FS) Create(path string) (vfs.File, error) {
	f := &file{fs: fs, path: path}
	return f, fs.call(Create, path, func(name string, _ error) (err error) {
		if fs.files[name] == nil {
			fs.files[name] = &inode{}
		}
		f.inode = fs.files[name]
		f.inode.dropped = nil
		f.File, err = os.Create(path)
		return err
	})
}

// Open implements vfs.FS.
func (fs *FS) Open(path string) (vfs.File, error) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	return &file{f, fs, path, fs.files[filepath.Base(path)]}, err
}

// Rename implements vfs.FS.
func (fs *FS) Rename(from, to string) error {
	return fs.call(Rename, from, func(name string, _ error) error {
		fs.files[filepath.Base(to)] = fs.files[name]
		delete(fs.files, name)
		return os.Rename(from, to)
	})
}

// Remove implements vfs.FS.
func (fs *FS) Remove(path string) error {
	return fs.call(Remove, path, func(name string, _ error) error {
		delete(fs.files, name)
		return os.Remove(path)
	})
}

// OpenDir implements vfs.FS.
func (fs *FS) OpenDir(path string) (vfs.Dir, error) {
	return directory{fs}, fs.call(OpenDir, path, func(string, error) error { return nil })
}

type directory struct{ fs *FS }

func (directory) Close() error { return nil }

func (d directory) Sync() error {
	return d.fs.call(SyncDir, d.fs.dir, func(string, error) error {
		d.fs.durable = maps.Clone(d.fs.files)
		return nil
	})
}

type file struct {
	*os.File
	fs    *FS
	path  string
	inode *inode
}

func (f *file) WriteAt(p []byte, offset int64) (n int, err error) {
	err = f.fs.call(Write, f.path, func(_ string, injected error) (err error) {
		if injected != nil {
			end := (int(offset) + len(p)/2) / sectorSize * sectorSize
			p = p[:max(0, end-int(offset))]
		}
		n, err = f.File.WriteAt(p, offset)
		for sector := int(offset) / sectorSize; sector*sectorSize < int(offset)+n; sector++ {
			delete(f.inode.dropped, sector)
		}
		return err
	})
	return n, err
}

func (f *file) Truncate(size int64) error {
	return f.fs.call(Truncate, f.path, func(string, error) error { return f.File.Truncate(size) })
}

func (f *file) Sync() error {
	return f.fs.call(Sync, f.path, func(_ string, injected error) error {
		content, err := os.ReadFile(f.path)
		node := f.inode
		if injected == nil {
			node.synced = node.merge(content, len(content), func() bool { return true })
			return err
		}
		node.dropped = map[int]bool{}
		for sector := 0; sector*sectorSize < len(content); sector++ {
			node.dropped[sector] = !bytes.Equal(sectorOf(content, sector), sectorOf(node.synced, sector))
		}
		return err
	})
}

func sectorOf(content []byte, sector int) []byte {
	return content[min(len(content), sector*sectorSize):min(len(content), (sector+1)*sectorSize)]
}

// merge returns the synced content at the given size, with those sectors of the
// present content that reached the disk.
func (node *inode) merge(content []byte, size int, reached func() bool) []byte {
	merged := make([]byte, size)
	copy(merged, node.synced)
	for sector := 0; sector*sectorSize < size; sector++ {
		if !node.dropped[sector] && reached() {
			copy(sectorOf(merged, sector), sectorOf(content, sector))
		}
	}
	return merged
}

// PowerCut returns the directory as it might be if the power failed now. Each
// unsynced sector, size and entry has reached the disk with the given chance.
func (fs *FS) PowerCut(random *rand.Rand, chance float64) (Image, error) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	present, err := ReadImage(fs.dir)
	if err != nil {
		return nil, err
	}
	contents := map[*inode][]byte{}
	for name, node := range fs.files {
		contents[node] = present[name]
	}
	names := maps.Clone(fs.files)
	maps.Copy(names, fs.durable)

	reached := func() bool { return random.Float64() < chance }
	image := Image{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		node := fs.durable[name]
		if reached() {
			node = fs.files[name]
		}
		if node == nil {
			continue
		}
		content, linked := contents[node]
		size := len(node.synced)
		if linked && reached() {
			size = len(content)
		}
		image[name] = node.merge(content, size, reached)
	}
	return image, nil
}
