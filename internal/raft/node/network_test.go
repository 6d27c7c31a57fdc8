package node

import (
	"context"
	"errors"
	"net"
)

var errNoRoute = errors.New("no route to the node")

// listen stands a free port in for a node's address.
func (g *testGroup) listen(network, address string) (net.Listener, error) {
	listener, err := net.Listen(network, "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.actual[address] = listener.Addr().String()
	return &standIn{listener, g, address}, nil
}

type standIn struct {
	net.Listener
	group   *testGroup
	address string
}

func (s *standIn) Close() error {
	s.group.mu.Lock()
	defer s.group.mu.Unlock()
	if s.group.actual[s.address] == s.Addr().String() {
		delete(s.group.actual, s.address)
	}
	return s.Listener.Close()
}

func (g *testGroup) dial(ctx context.Context, from, to string) (net.Conn, error) {
	g.mu.Lock()
	actual, cut := g.actual[to], from != to && (g.isolated == from || g.isolated == to)
	g.mu.Unlock()
	if actual == "" || cut {
		return nil, errNoRoute
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", actual)
	if err != nil {
		return nil, err
	}
	return &link{Conn: conn, group: g, from: from, to: to}, nil
}

// isolate loses, without a word, all that a node and the others send each other.
// Its clients still reach it.
func (g *testGroup) isolate(n *testNode) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.isolated = g.peers[n.name]
}

// heal ends the isolation, and the connections that lost bytes by it.
func (g *testGroup) heal() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, conn := range g.severed {
		_ = conn.Close() // Its node may have given up on it.
	}
	g.isolated, g.severed = "", nil
}

// A link is the dialer's end of a connection between two nodes.
type link struct {
	net.Conn
	group    *testGroup
	from, to string
}

func (l *link) loses() bool {
	g := l.group
	g.mu.Lock()
	defer g.mu.Unlock()
	cut := l.from != l.to && (g.isolated == l.from || g.isolated == l.to)
	if cut {
		g.severed = append(g.severed, l.Conn)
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
