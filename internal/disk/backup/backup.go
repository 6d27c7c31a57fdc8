// Package backup is the format of a backup: the saved state as one stream that
// can be written and verified as it goes by. Integers are little-endian.
//
//	backup  header (no fields), chunks, a chunk of length 0
//	chunk   uint32  length, at most 1 MiB
//	        bytes
//	        uint32  CRC-32C of the lengths and bytes of all chunks up to here
//
// The checksum runs on, so a chunk that is lost, repeated or moved fails it.
package backup

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/disk/header"
)

const (
	maxChunk = 1 << 20
	wordSize = 4
)

var (
	format = header.Format{Name: "backup", Magic: "TIEBKBAK", Version: 1}
	le     = binary.LittleEndian
)

// Write writes to w a backup of what save writes, a chunk to a call.
func Write(w io.Writer, save func(io.Writer) error) error {
	chunks := &chunkWriter{w: w}
	buffered := bufio.NewWriterSize(chunks, maxChunk)
	chunks.state.Writer = buffered
	if err := save(&chunks.state); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return chunks.put(nil)
}

type chunkWriter struct {
	w     io.Writer
	state header.StateWriter
	buf   []byte // nil until the first chunk, which the header precedes
	sum   uint32
}

func (c *chunkWriter) Write(p []byte) (n int, err error) {
	for data := range slices.Chunk(p, maxChunk) {
		if err := c.put(data); err != nil {
			return n, err
		}
		n += len(data)
	}
	return n, nil
}

func (c *chunkWriter) put(data []byte) error {
	if c.buf == nil {
		c.buf = format.At(c.state.Level()).Append(nil)
	}
	out := append(le.AppendUint32(c.buf, uint32(len(data))), data...)
	c.sum = crc32.Update(c.sum, header.Table, out[len(c.buf):])
	out = le.AppendUint32(out, c.sum)
	c.buf = out[:0]
	_, err := c.w.Write(out)
	return err
}

// NewReader returns the saved state in the backup that r holds. It hands out no
// byte that it has not verified, and io.EOF only if the backup was whole.
func NewReader(r io.Reader) (io.Reader, error) {
	head, err := io.ReadAll(io.LimitReader(r, int64(format.Size())))
	if err != nil {
		return nil, err
	}
	if err := format.Parse(head); err != nil {
		return nil, err
	}
	return &reader{r: r, offset: int64(len(head))}, nil
}

type reader struct {
	r      io.Reader
	offset int64 // in r
	sum    uint32
	buf    []byte
	unread []byte // part of buf
	err    error
}

func (r *reader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 && r.err == nil {
		r.unread, r.err = r.nextChunk()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, r.err
}

func (r *reader) nextChunk() ([]byte, error) {
	start := r.offset
	if err := r.fill(wordSize); err != nil {
		return nil, err
	}
	length := le.Uint32(r.buf)
	if length > maxChunk {
		return nil, header.Damaged("the chunk at byte %d has an impossible length", start)
	}
	r.sum = crc32.Update(r.sum, header.Table, r.buf)
	if err := r.fill(int(length) + wordSize); err != nil {
		return nil, err
	}
	data := r.buf[:length]
	if r.sum = crc32.Update(r.sum, header.Table, data); r.sum != le.Uint32(r.buf[length:]) {
		return nil, header.Damaged("the chunk at byte %d fails its checksum", start)
	}
	if length > 0 {
		return data, nil
	}
	if _, err := io.ReadFull(r.r, r.buf[:1]); err != nil {
		return nil, err
	}
	return nil, header.Damaged("bytes follow the end of the backup, at byte %d", r.offset)
}

// fill reads the next n bytes into buf.
func (r *reader) fill(n int) error {
	r.buf = slices.Grow(r.buf[:0], n)[:n]
	read, err := io.ReadFull(r.r, r.buf)
	r.offset += int64(read)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return header.Damaged("the backup is cut short, at byte %d", r.offset)
	}
	return err
}
