package bench

import (
	"net"
	"strconv"
	"testing"
	"time"

	"github.com/tidwall/redcon"

	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// The usual load: so many connections, each with pipelines so deep.
const (
	connections = 50
	pipeline    = 32
)

// random is the word that redis-benchmark replaces, wherever it stands, with
// twelve fresh random digits.
const random = "__rand_int__"

// A load is a round of one command, which redis-benchmark sends.
type load struct {
	command []string
	ops     int
	depth   int // of a pipeline
	below   int // the bound of the random numbers
	where   placement
}

// seeds counts each server's loads. A seed that came twice would write the
// scores that the members already have.
var seeds = map[*server]int{}

// A cost is what a server spent on one operation, in nanoseconds.
type cost struct{ processor, wall float64 }

func (s *server) measure(ops int, work func()) cost {
	spent, began := s.processorTime(), time.Now()
	work()
	wall := time.Since(began)
	return cost{float64(s.processorTime()-spent) / float64(ops), float64(wall) / float64(ops)}
}

// on runs the load. redis-benchmark fails at the first reply that is an error.
func (l load) on(b *testing.B, s *server) cost {
	host, port, err := net.SplitHostPort(s.addr)
	must(b, err)
	seeds[s]++
	// It sends only whole pipelines, on all connections.
	ops := max(l.ops/l.depth/connections, 1) * l.depth * connections
	cmd := l.where.command(append([]string{
		redistest.Program(b, "redis-benchmark"), "-q", "-h", host, "-p", port, "--seed", strconv.Itoa(seeds[s]),
		"-c", strconv.Itoa(connections), "-P", strconv.Itoa(l.depth), "-n", strconv.Itoa(ops), "-r", strconv.Itoa(l.below),
	}, l.command...)...)
	return s.measure(ops, func() { run(b, cmd) })
}

// contender enters a server with its processor time under the load.
func (l load) contender(b *testing.B, name string, s *server) contender {
	return contender{name, func() float64 { return l.on(b, s).processor }}
}

// A script gives the commands of a load that redis-benchmark cannot make.
type script func(i int) []string

// A sender sends a script's commands in pipelines.
type sender struct {
	*servertest.Client
	buffer []byte
	owed   int // replies
}

// send sends commands from to to-1 as one pipeline.
func (c *sender) send(b *testing.B, commands script, from, to int) {
	c.buffer = c.buffer[:0]
	for i := from; i < to; i++ {
		command := commands(i)
		c.buffer = redcon.AppendArray(c.buffer, len(command))
		for _, word := range command {
			c.buffer = redcon.AppendBulkString(c.buffer, word)
		}
		c.owed++
	}
	_, err := c.Conn.Write(c.buffer)
	must(b, err)
}

// receive reads the replies that are owed, and fails on an error.
func (c *sender) receive(b *testing.B) {
	for ; c.owed > 0; c.owed-- {
		must(b, c.Read().Err())
	}
}

// feed runs the first n commands of a script, in order and as fast as it can.
func (s *server) feed(b *testing.B, n int, commands script) {
	const depth = 1000
	c := sender{Client: servertest.Dial(b, s.addr)}
	defer func() { _ = c.Conn.Close() }()
	for i := 0; i < n; i += depth {
		c.send(b, commands, i, min(i+depth, n))
		c.receive(b)
	}
}

// contender enters a server with its processor time under the script, sent as
// redis-benchmark would. Each round goes on where the last one ended.
func (commands script) contender(b *testing.B, s *server) contender {
	senders := make([]sender, connections)
	for i := range senders {
		senders[i].Client = servertest.Dial(b, s.addr)
	}
	next, turns := 0, max(1, roundSize()/3/(connections*pipeline))
	return contender{s.name, func() float64 {
		return s.measure(turns*connections*pipeline, func() {
			for range turns {
				for i := range senders {
					senders[i].send(b, commands, next, next+pipeline)
					next += pipeline
				}
				for i := range senders {
					senders[i].receive(b)
				}
			}
		}).processor
	}}
}
