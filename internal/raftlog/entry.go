package raftlog

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/core"
)

// An entry of the log holds the batches of many connections:
//
//	entry   a byte, the format's version; then records
//	record  uint32, little-endian: its length; then what Batch.AppendRecord wrote
const (
	entryVersion = 1
	lengthSize   = 4
)

func newEntry(room int) []byte { return append(make([]byte, 0, 1+room), entryVersion) }

func appendRecord(entry, record []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(entry, uint32(len(record))), record...)
}

func decodeEntry(entry []byte) (batches []*core.Batch, err error) {
	if len(entry) == 0 || entry[0] != entryVersion {
		return nil, errors.New("its format is unknown")
	}
	for rest := entry[1:]; len(rest) > 0; {
		if len(rest) < lengthSize || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-lengthSize) {
			return nil, errors.New("it is cut short")
		}
		end := lengthSize + int(binary.LittleEndian.Uint32(rest))
		b, err := core.DecodeRecord(rest[lengthSize:end])
		if err != nil {
			return nil, err
		}
		batches, rest = append(batches, b), rest[end:]
	}
	return batches, nil
}

// applyEntry applies all of an entry, or none of it.
func applyEntry(db *core.DB, log *raft.Log) error {
	batches, err := decodeEntry(log.Data)
	if err != nil {
		return fmt.Errorf("cannot read entry %d of the log, which a later release may have written: %w", log.Index, err)
	}
	db.Apply(batches...)
	return nil
}
