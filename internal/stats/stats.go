// Package stats hands a server's counters to the rest of this module, without
// making them part of package server's API.
package stats

import "time"

// Counters are a server's at one moment. Totals count from its start.
type Counters struct {
	Clients         int               // connected now
	BlockedClients  int               // of those, waiting in a blocking command
	AcceptedClients uint64            // in total
	RejectedClients uint64            // in total, for the limit on clients
	Commands        map[string]uint64 // calls by name, such as "zadd" or "client|list"
	Errors          uint64            // error replies
	Latency         Histogram
}

// A Histogram counts commands by the time that they took, waits for the lock
// and the disk included. The commands of a batch are answered together, so each
// counts with the time of the whole batch.
type Histogram struct {
	Count   uint64
	Seconds float64                  // the sum of the times
	AtMost  map[time.Duration]uint64 // how many took no longer than each bound
}

// A Source reads the counters. A struct that embeds one is a [Server], and gains
// no exported method by it.
type Source func() Counters

func (s Source) read() Counters { return s() }

// A Server has counters.
type Server interface{ read() Counters }

// Of returns the counters of s.
func Of(s Server) Counters { return s.read() }
