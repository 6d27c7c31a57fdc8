package wal

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/disk/header"
)

const readSize = 256 << 10

// A Record is valid only during the call that receives it.
type Record struct {
	Seq     uint64
	Offset  int64
	Payload []byte
}

// An Extent is what Scan found in a segment.
type Extent struct {
	// Next is the sequence number that follows the good records.
	Next uint64
	// End is the offset that follows them.
	End int64
	// Tail counts the bytes from End to the last that is not zero.
	Tail int64
	// Gap says that the tail starts with a sound header of a later record than Next.
	Gap bool
	// Synced is the highest synced number of any sound header in the tail.
	Synced uint64
}

// Identify returns the ID in a segment's header.
func Identify(segment io.ReaderAt) (ID, error) {
	b := make([]byte, format.Size())
	n, err := segment.ReadAt(b, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return ID{}, err
	}
	var id ID
	err = format.Parse(b[:n], &id.Dir, &id.Number)
	return id, err
}

// Scan calls visit for each record of a segment of the given size, for as long
// as they are whole and numbered from next on. A next of 0 accepts any first
// number. Scan does not read the header. Its errors are those of reading and of
// visit: whether a tail is damage is for the caller to judge.
func Scan(segment io.ReaderAt, size int64, id ID, next uint64, visit func(Record) error) (Extent, error) {
	s := scanner{segment: segment, size: size, id: id, Extent: Extent{Next: next, End: EmptySize()}}
	err := s.records(visit)
	if err == nil {
		err = s.tail()
	}
	return s.Extent, err
}

type scanner struct {
	segment io.ReaderAt
	size    int64
	id      ID
	Extent
}

func (s *scanner) sound(head []byte) bool {
	return le.Uint64(head[syncedAt:]) < le.Uint64(head[seqAt:]) && le.Uint32(head) == s.id.checksum(head)
}

func (s *scanner) records(visit func(Record) error) error {
	r := bufio.NewReaderSize(io.NewSectionReader(s.segment, s.End, s.size), int(min(s.size, readSize)))
	head := make([]byte, HeaderSize)
	var payload []byte
	for s.size-s.End >= HeaderSize {
		if _, err := io.ReadFull(r, head); err != nil {
			return err
		}
		if !s.sound(head) {
			return nil
		}
		seq, length := le.Uint64(head[seqAt:]), int64(le.Uint32(head[lengthAt:]))
		if s.Next != 0 && seq != s.Next {
			s.Gap = seq > s.Next
			return nil
		}
		if length > min(MaxPayload, s.size-s.End-HeaderSize) {
			return nil
		}
		payload = slices.Grow(payload[:0], int(length))[:length]
		if _, err := io.ReadFull(r, payload); err != nil {
			return err
		}
		if header.Checksum(payload) != le.Uint32(head[checksumAt:]) {
			return nil
		}
		if err := visit(Record{seq, s.End, payload}); err != nil {
			return err
		}
		s.Next, s.End = seq+1, s.End+HeaderSize+length
	}
	return nil
}

// tail measures what follows the good records, and tries every offset in it
// for a header, since the damage may have hit a length.
func (s *scanner) tail() error {
	buf := make([]byte, max(0, min(s.size-s.End, readSize+HeaderSize-1)))
	for at := s.End; at < s.size; at += readSize {
		window := buf[:min(int64(len(buf)), s.size-at)]
		if n, err := s.segment.ReadAt(window, at); n < len(window) {
			return err
		}
		used := len(bytes.TrimRight(window, "\x00"))
		if used > 0 {
			s.Tail = at + int64(used) - s.End
		}
		for i := range min(used, len(window)-HeaderSize+1) {
			if head := window[i : i+HeaderSize]; s.sound(head) {
				s.Synced = max(s.Synced, le.Uint64(head[syncedAt:]))
			}
		}
	}
	return nil
}
