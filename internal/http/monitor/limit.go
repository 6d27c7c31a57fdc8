package monitor

import (
	"container/list"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"sync"
)

// Serve is server.Serve(listener) with at most limit connections open, so that
// visitors cannot use up the process's file descriptors. At the limit, the
// connection that has been idle longest makes way for a new one. If none is
// idle, the new one waits. Serve sets server.ConnState.
func Serve(server *http.Server, listener net.Listener, limit int) error {
	l := &limitListener{Listener: listener, limit: limit, open: map[net.Conn]*list.Element{}}
	l.changed.L = &l.mu
	server.ConnState = l.track
	return server.Serve(l)
}

type limitListener struct {
	net.Listener
	limit int

	mu      sync.Mutex
	changed sync.Cond                  // there may be room, or the listener is closed
	open    map[net.Conn]*list.Element // a connection's place in idle; nil during a request
	idle    list.List                  // of net.Conn, longest idle first
	closed  bool
}

func (l *limitListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.open) >= l.limit && !l.closed {
		if oldest := l.idle.Front(); oldest != nil {
			l.evict(l.idle.Remove(oldest).(net.Conn))
		} else {
			l.changed.Wait()
		}
	}
	if l.closed {
		return nil, errors.Join(net.ErrClosed, conn.Close())
	}
	l.open[conn] = l.idle.PushBack(conn)
	return conn, nil
}

func (l *limitListener) evict(conn net.Conn) {
	delete(l.open, conn)
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn() // TLS would wait to say goodbye.
	}
	_ = conn.Close() // No request is under way.
}

func (l *limitListener) track(conn net.Conn, state http.ConnState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	place, open := l.open[conn]
	if !open {
		return
	}
	if place != nil {
		l.idle.Remove(place)
	}
	switch state {
	case http.StateNew, http.StateIdle:
		l.open[conn] = l.idle.PushBack(conn)
	case http.StateActive:
		l.open[conn] = nil
	case http.StateClosed, http.StateHijacked:
		delete(l.open, conn)
	}
	l.changed.Signal()
}

func (l *limitListener) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.changed.Signal()
	return l.Listener.Close()
}
