package node

import (
	"context"
	"errors"
	"net"
)

var errNoRoute = errors.New("no route to the node")

// listen stands a free port in for a node's address.
func (cl *testCluster) listen(network, address string) (net.Listener, error) {
	listener, err := net.Listen(network, "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	cl.mu.Lock()
	defer cl.mu.Unlock()
	cl.actual[address] = listener.Addr().String()
	return &standIn{listener, cl, address}, nil
}

type standIn struct {
	net.Listener
	cluster *testCluster
	address string
}

func (s *standIn) Close() error {
	s.cluster.mu.Lock()
	defer s.cluster.mu.Unlock()
	if s.cluster.actual[s.address] == s.Addr().String() {
		delete(s.cluster.actual, s.address)
	}
	return s.Listener.Close()
}

func (cl *testCluster) dial(ctx context.Context, from, to string) (net.Conn, error) {
	cl.mu.Lock()
	actual, cut := cl.actual[to], from != to && (cl.isolated == from || cl.isolated == to)
	cl.mu.Unlock()
	if actual == "" || cut {
		return nil, errNoRoute
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", actual)
	if err != nil {
		return nil, err
	}
	return &link{Conn: conn, cluster: cl, from: from, to: to}, nil
}

// isolate loses, without a word, all that a node and the others send each other.
// Its clients still reach it.
func (cl *testCluster) isolate(n *testNode) {
	cl.mu.Lock()
	defer cl.mu.Unlock()
	cl.isolated = cl.peers[n.name]
}

// heal ends the isolation, and the connections that lost bytes by it.
func (cl *testCluster) heal() {
	cl.mu.Lock()
	defer cl.mu.Unlock()
	for _, conn := range cl.severed {
		_ = conn.Close() // Its node may have given up on it.
	}
	cl.isolated, cl.severed = "", nil
}

// A link is the dialer's end of a connection between two nodes.
type link struct {
	net.Conn
	cluster  *testCluster
	from, to string
}

func (l *link) loses() bool {
	cl := l.cluster
	cl.mu.Lock()
	defer cl.mu.Unlock()
	cut := l.from != l.to && (cl.isolated == l.from || cl.isolated == l.to)
	if cut {
		cl.severed = append(cl.severed, l.Conn)
	}
	return cut
}

func (l *link) Write(p []byte) (int, error) {
	if l.loses() {
		return len(p), nil
	}
	return l.Conn.Write(p)
}

func (l *link) Read(p []byte) (int, error) {
	for {
		if n, err := l.Conn.Read(p); err != nil || !l.loses() {
			return n, err
		}
	}
}
