package node

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

// An entry of the log holds the batches of many connections:
//
//	entry   a byte, the format's version; then records
//	record  uint32, little-endian: its length; then what Batch.AppendRecord wrote
const (
	entryVersion = 1
	lengthSize   = 4
)

// encodeEntry writes, over buf, an entry that holds one batch. All but its first
// byte can be appended to another.
func encodeEntry(buf []byte, b *core.Batch) []byte {
	entry := b.AppendRecord(append(buf[:0], entryVersion, 0, 0, 0, 0))
	binary.LittleEndian.PutUint32(entry[1:], uint32(len(entry)-1-lengthSize))
	return entry
}

// spareBatches saves a follower most of its garbage. See BenchmarkCluster.
var spareBatches = sync.Pool{New: func() any { return new(core.Batch) }}

func decodeEntry(entry []byte) (batches []*core.Batch, err error) {
	if len(entry) == 0 || entry[0] != entryVersion {
		return nil, errors.New("its format is unknown")
	}
	for rest := entry[1:]; len(rest) > 0; {
		if len(rest) < lengthSize || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-lengthSize) {
			return nil, errors.New("it is cut short")
		}
		end := lengthSize + int(binary.LittleEndian.Uint32(rest))
		b := spareBatches.Get().(*core.Batch)
		if err := b.Decode(rest[lengthSize:end]); err != nil {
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
	for _, b := range batches {
		spareBatches.Put(b)
	}
	return nil
}
