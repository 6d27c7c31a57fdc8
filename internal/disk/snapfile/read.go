package snapfile

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"time"

	"go.etcd.io/bbolt"

	"github.com/tiebreakdb/tiebreak/internal/disk/header"
)

// A Reader streams a snapshot. It hands out no byte that it has not verified.
type Reader struct {
	Manifest
	Size int64 // of the file

	db     *bbolt.DB
	chunks uint64
	next   uint64 // the chunk to read next
	value  []byte // a copy of the chunk before it
	unread []byte // the end of value
}

// Open verifies the checksum of the whole file, and reads its manifest.
func Open(path string) (*Reader, error) {
	size, err := verifyFooter(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{Size: size}
	err = guard(func() error {
		r.db, err = bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true, Timeout: time.Second, NoStatistics: true})
		return err
	})
	if err != nil {
		return nil, err
	}
	if err = r.get(manifestName, manifestName); err == nil {
		err = manifestFormat.Parse(r.value, &r.Dir, &r.Number, &r.Seq, &r.chunks)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func verifyFooter(path string) (size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	size, err = file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	footer := make([]byte, min(size, int64(footerFormat.Size())))
	body := size - int64(len(footer))
	if _, err := file.ReadAt(footer, body); err != nil {
		return 0, header.Damaged("%v", err)
	}
	var length, want uint64
	if err := footerFormat.Parse(footer, &length, &want); err != nil {
		return 0, err
	}
	sum, err := checksum(file, body)
	if err != nil {
		return 0, header.Damaged("%v", err)
	}
	if length != uint64(body) || sum != want {
		return 0, header.Damaged("the file fails its checksum")
	}
	return size, nil
}

// get copies a value out of the memory map, into r.value.
func (r *Reader) get(bucketName, key []byte) error {
	return guard(func() error {
		return r.db.View(func(tx *bbolt.Tx) error {
			r.value = r.value[:0]
			if bucket := tx.Bucket(bucketName); bucket != nil {
				r.value = append(r.value, bucket.Get(key)...)
			}
			if len(r.value) <= checksumSize {
				return header.Damaged("the bucket %s lacks the key %x", bucketName, key)
			}
			return nil
		})
	})
}

func (r *Reader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		if r.next == r.chunks {
			return 0, io.EOF
		}
		if err := r.get(chunksName, chunkKey(r.next)); err != nil {
			return 0, err
		}
		if binary.LittleEndian.Uint32(r.value) != header.Checksum(r.value[checksumSize:]) {
			return 0, header.Damaged("chunk %d fails its checksum", r.next)
		}
		r.unread = r.value[checksumSize:]
		r.next++
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// Close releases the file.
func (r *Reader) Close() error { return r.db.Close() }
