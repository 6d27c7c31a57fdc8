// Package peer connects the nodes of a cluster. Every connection is TLS 1.3, with
// both sides authenticated by the cluster's secret, and names one of the services
// that share a node's port.
package peer

import (
	"context"
	"crypto/tls"
	"net"
	"slices"
	"sync"
	"time"
)

const (
	// handshakeTimeout is how long a stranger may hold a connection.
	handshakeTimeout = 5 * time.Second
	// maxHandshakes is how many file descriptors strangers may hold. A node ends its
	// handshake at once, so it is the oldest connection that is closed for a new one.
	maxHandshakes = 32
)

// A DialFunc opens a TCP connection, as [net.Dialer.DialContext] does.
type DialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// A Port is one node's end of all its connections.
type Port struct {
	listener net.Listener
	dial     DialFunc
	tls      *tls.Config
	ctx      context.Context // ends at Close
	cancel   context.CancelFunc
	running  sync.WaitGroup

	mu         sync.Mutex
	services   map[string]*service
	handshakes []net.Conn // under way, oldest first
}

// Open takes charge of a listener, unless it fails.
func Open(listener net.Listener, dial DialFunc, secret string) (*Port, error) {
	config, err := configure(secret)
	if err != nil {
		return nil, err
	}
	p := &Port{listener: listener, dial: dial, tls: config, services: map[string]*service{}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.running.Go(p.accept)
	return p, nil
}

// Close closes the listener, the services and every connection.
func (p *Port) Close() {
	p.cancel()
	_ = p.listener.Close() // it holds nothing to lose
	p.running.Wait()
}

func (p *Port) accept() {
	for p.ctx.Err() == nil {
		if conn, err := p.listener.Accept(); err == nil {
			p.beginHandshake(conn)
			p.running.Go(func() { p.admit(conn) })
		} else if p.ctx.Err() == nil {
			time.Sleep(50 * time.Millisecond) // for file descriptors to come free
		}
	}
}

func (p *Port) beginHandshake(conn net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.handshakes) == maxHandshakes {
		_ = p.handshakes[0].Close() // its handshake fails, and a node would dial again
		p.handshakes = slices.Delete(p.handshakes, 0, 1)
	}
	p.handshakes = append(p.handshakes, conn)
}

func (p *Port) endHandshake(conn net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.handshakes = slices.DeleteFunc(p.handshakes, func(c net.Conn) bool { return c == conn })
}

// admit hands a connection to the service that it names, or closes it.
func (p *Port) admit(raw net.Conn) {
	conn := tls.Server(p.own(raw), p.tls)
	ctx, cancel := context.WithTimeout(p.ctx, handshakeTimeout)
	defer cancel()
	err := conn.HandshakeContext(ctx)
	p.endHandshake(raw)
	if err == nil {
		p.mu.Lock()
		s := p.services[conn.ConnectionState().ServerName]
		p.mu.Unlock()
		if s != nil {
			select {
			case s.conns <- conn:
				return
			case <-ctx.Done():
			}
		}
	}
	_ = conn.NetConn().Close() // the dialer reports the failure
}

// Dial connects to a service of the node at address. If the node has no such
// service, the connection ends at once.
func (p *Port) Dial(address, service string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(p.ctx, timeout)
	defer cancel()
	raw, err := p.dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	config := p.tls.Clone()
	config.ServerName = service
	conn := tls.Client(p.own(raw), config)
	if err := conn.HandshakeContext(ctx); err != nil {
		_ = conn.NetConn().Close() // the first error is the one to tell
		return nil, err
	}
	return conn, nil
}

// An owned connection is closed with its Port.
type owned struct {
	net.Conn
	port   context.Context
	disown func() bool
}

func (p *Port) own(conn net.Conn) net.Conn {
	return &owned{conn, p.ctx, context.AfterFunc(p.ctx, func() { _ = conn.Close() })}
}

// Write sends nothing once the Port's Close has begun.
func (o *owned) Write(p []byte) (int, error) {
	if o.port.Err() != nil {
		return 0, net.ErrClosed
	}
	return o.Conn.Write(p)
}

func (o *owned) Close() error {
	o.disown()
	return o.Conn.Close()
}

// Listen returns the connections to a service, whose name has the form of a host's.
func (p *Port) Listen(name string) net.Listener {
	s := &service{port: p, conns: make(chan net.Conn)}
	s.ctx, s.cancel = context.WithCancel(p.ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.services[name] = s
	return s
}

type service struct {
	port   *Port
	conns  chan net.Conn
	ctx    context.Context
	cancel context.CancelFunc
}

func (s *service) Accept() (net.Conn, error) {
	select {
	case conn := <-s.conns:
		return conn, nil
	case <-s.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (s *service) Close() error {
	s.cancel()
	return nil
}

func (s *service) Addr() net.Addr { return s.port.listener.Addr() }
