// Package server serves an [engine.DB] to Redis clients, in RESP2 and RESP3.
//
// Each connection has one goroutine. It frames the commands that have arrived,
// runs them as a batch under one hold of the database's lock, and sends their
// replies in one write.
package server

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/command/script"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/memory"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// Options configure a Server. The zero value serves anyone who can connect.
type Options struct {
	// Password, unless empty, must be given with AUTH or HELLO before any other
	// command runs.
	Password string
	// Users, unless nil, say who may log in and what each may do. Password is then
	// not used. See [LoadUsers].
	Users *Users
	// MaxMemory, unless 0, is the size in bytes of the process's live heap above
	// which commands that grow the data are refused. What only a snapshot or a
	// client that has yet to read holds does not count. Clients that have stopped
	// reading are disconnected when that passes MaxMemory too.
	MaxMemory int64
	// MaxClients limits the connections open at once. The default is 10,000.
	MaxClients int
	// ManualClock lets LB.CLOCK set the time. Give the DB a clock that stands at
	// the Unix epoch.
	ManualClock bool
	// Logger takes warnings. The default is [slog.Default].
	Logger *slog.Logger
}

// closeGrace is how long a stopping server waits for clients to read their replies.
const closeGrace = 2 * time.Second

// A Server serves one DB on any number of listeners. It is safe for concurrent use.
type Server struct {
	statsSource
	requestFunc

	db      *core.DB
	options Options
	users   *acl.Users
	memory  *memory.Limit // nil without MaxMemory
	started time.Time
	runID   string

	commands *command.Table
	settings settings
	counters counters
	slowlog  slowlog
	waiters  waiters
	readers  readers
	broker   broker
	scripts  script.Cache

	workspaces sync.Pool // of *workspace

	stopListening func() // for keys that become sorted sets
	stopFollowing func() // the node's role

	maxUnread int // bytes of replies that a client may leave unread
	warnPlain sync.Once
	warnHTTP  sync.Once
	stopping  atomic.Bool
	hungUp    atomic.Int64   // connections up to this id must end; see hangUp
	running   sync.WaitGroup // the connections' goroutines

	mu        sync.Mutex
	listeners map[net.Listener]struct{}
	conns     map[int64]*conn
	lastID    int64
}

// New returns a server of db. The program may go on using db itself, and closes
// it after the server.
func New(db *engine.DB, options Options) *Server {
	options.MaxClients = cmp.Or(options.MaxClients, 10_000)
	options.Logger = cmp.Or(options.Logger, slog.Default())
	var id [20]byte
	_, _ = rand.Read(id[:]) // It cannot fail.
	s := &Server{
		db:        (*core.DB)(db),
		options:   options,
		users:     cmp.Or((*acl.Users)(options.Users), acl.OneUser(options.Password)),
		started:   time.Now(),
		runID:     hex.EncodeToString(id[:]),
		maxUnread: 256 << 20,
		listeners: map[net.Listener]struct{}{},
		conns:     map[int64]*conn{},
	}
	if options.MaxMemory > 0 {
		s.memory = memory.NewLimit(options.MaxMemory)
		s.memory.Exempt(func() int64 { return paged.Pinned() + s.readers.held() })
		s.readers.limit = options.MaxMemory
		s.watchReaders()
	}
	s.commands = s.newTable()
	s.statsSource, s.requestFunc = s.readCounters, s.runRequest
	s.settings.init()
	s.counters.commands = make([]commandCounters, len(s.commands.All()))
	s.waiters.init()
	s.broker.init(&s.readers)
	s.stopListening = s.db.OnSortedSet(s.waiters.signal)
	s.stopFollowing = func() {}
	if node, ok := s.node(); ok {
		s.stopFollowing = s.follow(node)
	}
	return s
}

// Serve accepts clients on l until Close is called or a client sends SHUTDOWN,
// and then returns nil. It closes l. For TLS, pass a [crypto/tls.NewListener].
func (s *Server) Serve(l net.Listener) error {
	defer s.dropListener(l)
	if !s.addListener(l) {
		return nil
	}
	var pause time.Duration
	for {
		netConn, err := l.Accept()
		switch {
		case err == nil:
			pause = 0
			s.admit(netConn)
		case s.stopping.Load():
			return nil
		case !isTemporary(err):
			return fmt.Errorf("accept a client: %w", err)
		default:
			if pause == 0 {
				s.options.Logger.Warn("cannot accept clients for now", "error", err)
			}
			pause = min(2*pause+time.Millisecond, 100*time.Millisecond)
			time.Sleep(pause)
		}
	}
}

// isTemporary reports whether an error of Accept may pass, as a lack of file
// descriptors does.
func isTemporary(err error) bool {
	var temporary interface{ Temporary() bool }
	return errors.As(err, &temporary) && temporary.Temporary()
}

func (s *Server) addListener(l net.Listener) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners[l] = struct{}{}
	return !s.stopping.Load()
}

func (s *Server) dropListener(l net.Listener) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.listeners, l)
	_ = l.Close() // Usually stop has closed it.
}

// admit starts the goroutine of a new client, or turns the client away.
func (s *Server) admit(netConn net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.stopping.Load():
		_ = netConn.Close() // Nothing was written to it.
	case len(s.conns) >= s.options.MaxClients:
		s.counters.rejected.Add(1)
		s.running.Go(func() { turnAway(netConn) })
	default:
		s.lastID++
		c := newConn(s, s.lastID, netConn)
		s.conns[c.client.id] = c
		s.running.Go(c.serve)
	}
}

// turnAway tells a client why it is refused, if it listens within a second.
func turnAway(netConn net.Conn) {
	_ = netConn.SetDeadline(time.Now().Add(time.Second))
	_, _ = netConn.Write([]byte("-ERR max number of clients reached\r\n"))
	_ = netConn.Close()
}

func (s *Server) forget(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c.client.id)
}

// clients returns the open connections, oldest first.
func (s *Server) clients() []*conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.conns), func(a, b *conn) int { return cmp.Compare(a.client.id, b.client.id) })
}

// Close stops accepting clients, lets the commands under way finish and closes
// the connections. Clients get two seconds to read their last replies.
func (s *Server) Close() error {
	err := s.stop()
	deadline := time.AfterFunc(closeGrace, func() {
		for _, c := range s.clients() {
			c.socket.Abort()
		}
	})
	defer deadline.Stop()
	s.running.Wait()
	s.stopListening()
	s.stopFollowing()
	if s.readers.stop != nil {
		s.readers.stop()
	}
	return err
}

// stop closes the listeners and tells each connection to end. It does not wait.
func (s *Server) stop() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping.Swap(true) {
		return nil
	}
	var err error
	for l := range s.listeners {
		err = errors.Join(err, l.Close())
	}
	for _, c := range s.conns {
		c.socket.Wake()
	}
	return err
}

// diskLog returns the files behind the DB, if it has any.
func (s *Server) diskLog() (core.DiskLog, bool) {
	files, ok := s.db.Log().(core.DiskLog)
	return files, ok
}

// uptime is the server's clock: cheaper to read than the date, and steady.
func (s *Server) uptime() time.Duration { return time.Since(s.started) }
