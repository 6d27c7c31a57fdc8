package node

import (
	"encoding/json"
	"errors"
	"net"
	"sync"
	"time"
)

// Beside Raft's traffic, nodes put questions to each other, in JSON.
const (
	askService = "ask"
	askTimeout = 2 * time.Second
)

// A question asks for a report, after a change of members if it names one.
type question struct {
	Change *change `json:",omitempty"`
}

// A report is what a node says of itself.
type report struct {
	Name    string
	Disk    string
	Client  string
	List    string // of the nodes that it was started with
	Seeded  bool
	Empty   bool // it holds nothing of any group
	Leading bool // and has applied all that earlier leaders committed
	Loading bool
	Applied uint64
	Lag     time.Duration
	Refusal string `json:",omitempty"` // why the change was not made
}

func (n *Node) report() report {
	r := report{
		Name: n.self.name, Disk: n.self.disk, Client: n.options.Advertise, List: n.options.list(),
		Seeded: n.seeded, Empty: n.dir.Empty(),
	}
	if g := n.leading(); g != nil {
		r.Leading = g.wait(g.ready, 0)
	}
	r.Applied, r.Loading = n.applied.Load(), !n.freshness.loaded.Load()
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
			n.running.Go(func() { n.answer(newLine(conn)) })
		}
	})
}

func (n *Node) answer(l *line) {
	defer l.close()
	for {
		var q question
		if l.in.Decode(&q) != nil {
			return
		}
		var refusal string
		if q.Change != nil {
			if err := n.carryOut(*q.Change); err != nil {
				refusal = err.Error()
			}
		}
		r := n.report()
		r.Refusal = refusal
		if l.out.Encode(r) != nil {
			return
		}
	}
}

// A line is a connection for questions.
type line struct {
	conn net.Conn
	in   *json.Decoder
	out  *json.Encoder
}

func newLine(conn net.Conn) *line { return &line{conn, json.NewDecoder(conn), json.NewEncoder(conn)} }

func (n *Node) call(address string) (*line, error) {
	conn, err := n.port.Dial(address, askService, askTimeout)
	if err != nil {
		return nil, err
	}
	return newLine(conn), nil
}

func (l *line) ask(q question, timeout time.Duration) (r report, err error) {
	if err = errors.Join(l.conn.SetDeadline(time.Now().Add(timeout)), l.out.Encode(q)); err == nil {
		err = l.in.Decode(&r)
	}
	return r, err
}

func (l *line) close() { _ = l.conn.Close() } // No answer is owed on it.

// askOnce puts one question on a connection of its own.
func (n *Node) askOnce(address string, q question, timeout time.Duration) (report, error) {
	l, err := n.call(address)
	if err != nil {
		return report{}, err
	}
	defer l.close()
	return l.ask(q, timeout)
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

// describe leaves out a network error's addresses, which differ with each try.
func describe(err error) error {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Err
	}
	return err
}
