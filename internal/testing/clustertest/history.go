package clustertest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
)

// Keys are the registers on which a History works.
var Keys = []string{"x", "y", "z"}

// A call reads a key or, if it has a value, swaps that in. No value is used twice.
type call struct{ key, value string }

// A History records what clients asked of a cluster and what they were told, for
// porcupine to check against registers on one machine.
type History struct {
	clock  atomic.Int64 // counts events, so that their order needs no clock
	writes atomic.Int64 // acknowledged

	mu        sync.Mutex
	answered  []porcupine.Operation
	uncertain []porcupine.Operation
}

// A Session is one connection, whose calls go into a History.
type Session struct {
	history *History
	conn    *remote.Conn
}

// Connect opens a Session with any node. It ends with ctx.
func (h *History) Connect(ctx context.Context, address string) (*Session, error) {
	server, err := remote.Parse(address, "")
	if err != nil {
		return nil, err
	}
	conn, err := server.Dial(ctx)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, conn.Close)
	return &Session{h, conn}, nil
}

// ConnectToLeader is Connect for a node that then says that it leads.
func (h *History) ConnectToLeader(ctx context.Context, address string) (*Session, error) {
	s, err := h.Connect(ctx, address)
	if err != nil {
		return nil, err
	}
	info, err := s.do("INFO", "replication")()
	if err != nil || !strings.Contains(info, "role:master") {
		s.conn.Close()
		return nil, errors.Join(fmt.Errorf("%s does not lead", address), err)
	}
	return s, nil
}

// do sends a command, and returns the function that reads its reply.
func (s *Session) do(command ...string) func() (string, error) {
	err := s.conn.Send(command...)
	return func() (string, error) {
		if err != nil {
			return "", err
		}
		reply, err := s.conn.ReadValue(nil)
		return string(reply), err
	}
}

// StartRead sends a read, and returns the function that waits for its outcome.
func (s *Session) StartRead(key string) (finish func() error) {
	begin := s.history.clock.Add(1)
	reply := s.do("GET", key)
	return func() error {
		value, err := reply()
		if err == nil {
			s.history.add(&s.history.answered, call{key: key}, begin, value, s.history.clock.Add(1))
		}
		return err
	}
}

// Swap writes a new value, and learns the one before it.
func (s *Session) Swap(key string) error {
	h := s.history
	begin := h.clock.Add(1)
	c := call{key, fmt.Sprint(begin)}
	old, err := s.do("SET", key, c.value, "GET")()
	refusal, _ := errors.AsType[remote.Refusal](err)
	switch code, _, _ := strings.Cut(string(refusal), " "); {
	case err == nil:
		h.add(&h.answered, c, begin, old, h.clock.Add(1))
		h.writes.Add(1)
	case code != "READONLY" && code != "TRYAGAIN": // these promise that nothing happened
		h.add(&h.uncertain, c, begin, nil, math.MaxInt64)
	}
	return err
}

func (h *History) add(list *[]porcupine.Operation, c call, begin int64, output any, end int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	*list = append(*list, porcupine.Operation{Input: c, Call: begin, Output: output, Return: end})
}

// Run keeps clients at each node, reading and writing whenever that node says
// that it leads, until stop is called. They stay for as long as it lets them.
func (h *History) Run(tb testing.TB, addresses ...func() string) (stop func()) {
	ctx, cancel := context.WithCancel(tb.Context())
	var clients sync.WaitGroup
	for i, address := range addresses {
		for j, writeOneIn := range []int{2, 2, math.MaxInt} {
			random := rand.New(rand.NewPCG(uint64(i), uint64(j)))
			clients.Go(func() {
				for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
					h.visit(ctx, address(), random, writeOneIn)
				}
			})
		}
	}
	stop = func() {
		cancel()
		clients.Wait()
	}
	tb.Cleanup(stop)
	return stop
}

func (h *History) visit(ctx context.Context, address string, random *rand.Rand, writeOneIn int) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s, err := h.ConnectToLeader(ctx, address)
	for refused := false; err == nil || refused; _, refused = errors.AsType[remote.Refusal](err) {
		time.Sleep(time.Duration(random.IntN(4000)) * time.Microsecond)
		key := Keys[random.IntN(len(Keys))]
		if random.IntN(writeOneIn) == 0 {
			err = s.Swap(key)
		} else {
			err = s.StartRead(key)()
		}
	}
}

// AwaitWrites waits until n more writes have been acknowledged.
func (h *History) AwaitWrites(tb testing.TB, n int64) {
	tb.Helper()
	awaitWrites(tb, &h.writes, n)
}

var registers = porcupine.Model{
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		byKey := map[string][]porcupine.Operation{}
		for _, o := range history {
			key := o.Input.(call).key
			byKey[key] = append(byKey[key], o)
		}
		return slices.Collect(maps.Values(byKey))
	},
	Init: func() any { return "" },
	Step: func(state, input, output any) (bool, any) {
		ok := output == nil || output == state
		if value := input.(call).value; value != "" {
			return ok, value
		}
		return ok, state
	},
}

// Linearizable reports whether one machine could have given the same answers.
func (h *History) Linearizable(tb testing.TB) bool {
	tb.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	operations, seen := slices.Clone(h.answered), map[any]bool{}
	for _, o := range operations {
		seen[o.Output] = true
	}
	// An uncertain write that nobody saw may as well not have happened.
	for _, o := range h.uncertain {
		if seen[o.Input.(call).value] {
			operations = append(operations, o)
		}
	}
	tb.Logf("%d calls were answered; of %d uncertain writes, %d took effect", len(h.answered), len(h.uncertain), len(operations)-len(h.answered))
	result := porcupine.CheckOperationsTimeout(registers, operations, time.Minute)
	if result == porcupine.Unknown {
		tb.Fatal("the check of the history timed out")
	}
	return result == porcupine.Ok
}
