// Package memory measures the process's heap, holds it to a limit, and gives
// what is free back to the system.
//
// A server's data lies in large pages without pointers and its commands make no
// garbage. So a collection is cheap, but nothing brings one about after a large
// delete: this package asks for them, within a share of the time.
package memory

import (
	"fmt"
	"math"
	"runtime/metrics"
	"strconv"
	"strings"
	"sync"
)

// Used returns the bytes of heap objects, garbage not yet collected included.
func Used() int64 { return read("/memory/classes/heap/objects:bytes") }

// Resident estimates the bytes that the process holds of the system's memory.
func Resident() int64 {
	return read("/memory/classes/total:bytes") - read("/memory/classes/heap/released:bytes")
}

// samples spare a Limit an allocation for each batch of writes.
var samples = sync.Pool{New: func() any { return new([1]metrics.Sample) }}

func read(name string) int64 {
	sample := samples.Get().(*[1]metrics.Sample)
	defer samples.Put(sample)
	sample[0].Name = name
	metrics.Read(sample[:])
	return int64(sample[0].Value.Uint64())
}

// units are Redis's, where gb is binary and g decimal, and the IEC's.
var units = map[string]int64{
	"": 1, "b": 1,
	"k": 1e3, "kb": 1 << 10, "kib": 1 << 10,
	"m": 1e6, "mb": 1 << 20, "mib": 1 << 20,
	"g": 1e9, "gb": 1 << 30, "gib": 1 << 30,
	"t": 1e12, "tb": 1 << 40, "tib": 1 << 40,
}

// ParseSize reads a number of bytes, such as 512mb or 1.5GiB.
func ParseSize(text string) (int64, error) {
	suffix := strings.TrimLeft(text, "0123456789.")
	unit, known := units[strings.ToLower(strings.TrimSpace(suffix))]
	number, err := strconv.ParseFloat(text[:len(text)-len(suffix)], 64)
	size := number * float64(unit)
	if !known || err != nil || size >= math.MaxInt64 || unit == 1 && size != math.Trunc(size) {
		return 0, fmt.Errorf("%q is not a size: write one like 512mb or 4gb", text)
	}
	return int64(size), nil
}
