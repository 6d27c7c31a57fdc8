package node

import (
	"encoding/json"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Beside Raft's traffic, nodes ask each other questions, in JSON.
const (
	askService = "ask"
	askTimeout = 2 * time.Second
)

// A question asks for a report, after a change of members if it names one.
type question struct {
	Change *change `json:",omitempty"`
}

// A report is what a node says of itself. Releases differ in the fields that they
// send, and each ignores those that it does not know. So a field never changes its
// name or meaning, and its zero value must be right for a release that lacks it.
type report struct {
	Name    string
	Disk    string
	Client  string
	List    string // of the nodes that it was started with
	Seeded  bool
	Empty   bool // it holds nothing of any cluster
	Leading bool // and has applied all that earlier leaders committed
	Loading bool
	Applied uint64
	Lag     time.Duration
	Refusal string `json:",omitempty"` // why the change was not made

	Newest     wire.Level // the highest level that the node can read
	KeepFormat bool
	Time       int64           // with which the node would stamp a write, in Unix milliseconds
	Leader     string          // the name that the node gives to clients who ask for the leader
	Members    []raft.ServerID // as the node last heard of them
	Checksums  checksumReport
}

func (n *Node) report() report {
	r := report{
		Name: n.self.name, Disk: n.self.disk, Client: n.options.Advertise, List: n.options.list(),
		Seeded: n.seeded, Empty: n.dir.Empty(), Newest: wire.Newest, KeepFormat: n.options.KeepFormat,
	}
	if l := n.leading(); l != nil {
		r.Leading = l.wait(n.ctx, l.ready, 0)
	}
	r.Applied, r.Loading = n.applied.Load(), !n.freshness.loaded.Load() || n.db.Unloaded()
	leader, _ := n.leader()
	members := n.members()
	for _, s := range members {
		r.Members = append(r.Members, s.ID)
	}
	r.Leader, r.Checksums = leader.name, n.checksums.report(n.self.id(), members)
	r.Time = n.db.Now()
	if !r.Leading {
		r.Lag, _ = n.freshness.lag(r.Applied)
	}
	return r
}

// answerPeers answers questions until the node leaves.
func (n *Node) answerPeers() {
	listener := n.port.Listen(askService)
	n.running.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			n.running.Go(func() { n.answer(newAskConn(conn)) })
		}
	})
}

func (n *Node) answer(c *askConn) {
	defer c.close()
	for {
		var q question
		if c.in.Decode(&q) != nil {
			return
		}
		var refusal string
		if q.Change != nil {
			if err := n.changeMembers(*q.Change); err != nil {
				refusal = err.Error()
			}
		}
		r := n.report()
		r.Refusal = refusal
		if c.out.Encode(r) != nil {
			return
		}
	}
}

// An askConn is a connection for questions and their answers.
type askConn struct {
	conn net.Conn
	in   *json.Decoder
	out  *json.Encoder
}

func newAskConn(conn net.Conn) *askConn {
	return &askConn{conn, json.NewDecoder(conn), json.NewEncoder(conn)}
}

func (n *Node) dialAsk(address string) (*askConn, error) {
	conn, err := n.port.Dial(address, askService, askTimeout)
	if err != nil {
		return nil, err
	}
	return newAskConn(conn), nil
}

func (c *askConn) ask(q question, timeout time.Duration) (r report, err error) {
	if err = errors.Join(c.conn.SetDeadline(time.Now().Add(timeout)), c.out.Encode(q)); err == nil {
		err = c.in.Decode(&r)
	}
	return r, err
}

func (c *askConn) close() { _ = c.conn.Close() } // No answer is owed on it.

// askOnce asks one question on a connection of its own.
func (n *Node) askOnce(address string, q question, timeout time.Duration) (report, error) {
	c, err := n.dialAsk(address)
	if err != nil {
		return report{}, err
	}
	defer c.close()
	return c.ask(q, timeout)
}

// askAll asks the named nodes of the list for their reports, all at once.
func (n *Node) askAll(names []string) ([]report, []error) {
	reports, errs := make([]report, len(names)), make([]error, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		if name == n.self.name {
			reports[i] = n.report()
			continue
		}
		asking.Go(func() { reports[i], errs[i] = n.askOnce(n.options.Peers[name], question{}, askTimeout) })
	}
	asking.Wait()
	return reports, errs
}

// withoutAddresses removes the addresses from a network error, because they differ
// with each try.
func withoutAddresses(err error) error {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Err
	}
	return err
}
