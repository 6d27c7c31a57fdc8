package snapfile

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"time"

	"go.etcd.io/bbolt"

	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// chunksPerCommit bounds both the memory of a transaction and the unsynced
// bytes behind which an fsync of the log might have to wait.
const chunksPerCommit = 32

// TempSuffix ends the name of a snapshot until it is whole.
const TempSuffix = ".tmp"

// Write stores what save writes as a durable file, and returns the file's size.
func Write(fsys vfs.FS, path string, m Manifest, save func(io.Writer) error) (size int64, err error) {
	temp := path + TempSuffix
	err = vfs.Publish(fsys, temp, path, func(file vfs.File) error {
		level, err := writePages(temp, file, m, save)
		if err != nil {
			return err
		}
		size, err = appendFooter(temp, file, level)
		return err
	})
	return size, err
}

func writePages(path string, file vfs.File, m Manifest, save func(io.Writer) error) (wire.Level, error) {
	// Nobody reads the file before it is whole, so bbolt's own syncs buy nothing.
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{
		Timeout: time.Second, PageSize: 4096, NoSync: true, NoGrowSync: true, NoStatistics: true,
	})
	if err != nil {
		return 0, err
	}
	w := &writer{db: db, file: file}
	state := &header.StateWriter{Writer: w}
	if err = save(state); err == nil {
		err = w.finish(m, state.Level())
	}
	if err = errors.Join(err, db.Close()); err != nil {
		return 0, err
	}
	// On Windows, bbolt has grown the file to the size of its memory map.
	return state.Level(), file.Truncate(w.size)
}

func appendFooter(path string, file vfs.File, level wire.Level) (int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	sum, err := checksum(file, info.Size())
	if err != nil {
		return 0, err
	}
	n, err := file.WriteAt(footerFormat.At(level).Append(nil, uint64(info.Size()), sum), info.Size())
	return info.Size() + int64(n), err
}

// A writer cuts a stream into chunks.
type writer struct {
	db      *bbolt.DB
	file    vfs.File
	pending [chunksPerCommit][]byte // values not yet committed; the memory is reused
	n       int                     // how many of them are in use
	chunks  uint64                  // committed
	size    int64                   // of the pages in use, once the stream is finished
}

func (w *writer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if w.n == 0 || len(w.pending[w.n-1]) == checksumSize+chunkSize {
			if err := w.nextChunk(); err != nil {
				return len(p) - len(rest), err
			}
		}
		value := &w.pending[w.n-1]
		take := min(len(rest), checksumSize+chunkSize-len(*value))
		*value, rest = append(*value, rest[:take]...), rest[take:]
	}
	return len(p), nil
}

func (w *writer) nextChunk() error {
	if w.n == chunksPerCommit {
		if err := w.update(w.putChunks); err != nil {
			return err
		}
		if err := w.file.Sync(); err != nil {
			return err
		}
	}
	w.pending[w.n] = append(w.pending[w.n][:0], make([]byte, checksumSize)...)
	w.n++
	return nil
}

func (w *writer) update(change func(*bbolt.Tx) error) error {
	return guard(func() error { return w.db.Update(change) })
}

func (w *writer) putChunks(tx *bbolt.Tx) error {
	bucket, err := tx.CreateBucketIfNotExists(chunksName)
	if err != nil {
		return err
	}
	bucket.FillPercent = 1
	for _, value := range w.pending[:w.n] {
		binary.LittleEndian.PutUint32(value, header.Checksum(value[checksumSize:]))
		if err := bucket.Put(chunkKey(w.chunks), value); err != nil {
			return err
		}
		w.chunks++
	}
	w.n = 0
	return nil
}

func (w *writer) finish(m Manifest, level wire.Level) error {
	err := w.update(func(tx *bbolt.Tx) error {
		if err := w.putChunks(tx); err != nil {
			return err
		}
		bucket, err := tx.CreateBucket(manifestName)
		if err != nil {
			return err
		}
		return bucket.Put(manifestName, manifestFormat.At(level).Append(nil, m.Dir, m.Number, m.Seq, w.chunks))
	})
	if err != nil {
		return err
	}
	return w.db.View(func(tx *bbolt.Tx) error {
		w.size = tx.Size()
		return nil
	})
}
