// Package remote connects the subcommands to a running server, which may be
// Tiebreak or Redis.
//
// A Conn reads a reply whole, or piece by piece if it may be too large to hold.
// It never sends a command twice, because a write whose reply was lost may have
// been applied.
package remote

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	dialTimeout = 5 * time.Second
	// replyTimeout is how long a server may stay silent while it owes a reply.
	replyTimeout = time.Minute
)

// A Server says where a server is and how to log in to it.
type Server struct {
	network, address string
	tls              *tls.Config // nil for plain text
	user, password   string
	emptyPassword    bool // log in even if the password is empty
	database         int
	clientName       string
}

// String returns the server's host and port, or the path of its socket.
func (s *Server) String() string { return s.address }

// Database returns the number of the database that connections select.
func (s *Server) Database() int { return s.database }

// Dial connects, logs in and selects the database.
func (s *Server) Dial(ctx context.Context) (*Conn, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	dial := dialer.DialContext
	if s.tls != nil {
		dial = (&tls.Dialer{NetDialer: dialer, Config: s.tls}).DialContext
	}
	socket, err := dial(ctx, s.network, s.address)
	if err != nil {
		return nil, s.cannotConnect(err)
	}
	c := newConn(socket)
	stop := context.AfterFunc(ctx, c.Close)
	defer stop()
	if err := s.greet(c); err != nil {
		c.Close()
		return nil, s.cannotConnect(err)
	}
	return c, nil
}

// greet sends only what is needed, since a user may be allowed little.
func (s *Server) greet(c *Conn) error {
	if hasPassword := s.password != "" || s.emptyPassword; hasPassword || s.user != "" {
		login := []string{"AUTH", s.password}
		if s.user != "" {
			login = []string{"AUTH", s.user, s.password}
		}
		_, err := c.Do(login...)
		// A name alone logs in a user who needs no password, and is otherwise ignored.
		harmless := IsRefusal(err, "ERR AUTH <password> called without any password") || !hasPassword && IsRefusal(err, "")
		if err != nil && !harmless {
			return err
		}
	}
	if s.database != 0 {
		if _, err := c.Do("SELECT", strconv.Itoa(s.database)); err != nil {
			return err
		}
	}
	if s.clientName != "" {
		if _, err := c.Do("CLIENT", "SETNAME", s.clientName); err != nil {
			return err
		}
	}
	// The PING finds out whether the server lets us in. A user who may not ping is in.
	if _, err := c.Do("PING"); !IsRefusal(err, "NOPERM") {
		return err
	}
	return nil
}

func (s *Server) cannotConnect(err error) error {
	if IsRefusal(err, "NOAUTH") {
		return fmt.Errorf("the server at %s needs a password, from a password file or in its URL", s)
	}
	err = lost(err)
	advice := ""
	if s.tls == nil && (errors.Is(err, errClosed) || errors.Is(err, syscall.ECONNRESET)) {
		advice = fmt.Sprintf("; if it serves TLS, write its address as rediss://%s", s)
	} else if IsRefusal(err, "NOPERM") && s.database != 0 {
		advice = "; a user needs +select for any database but 0"
	} else if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		advice = "; add its authority to the system's certificates or, on Linux, name that file in SSL_CERT_FILE"
	}
	return fmt.Errorf("cannot connect to %s: %w%s", s, err, advice)
}

// A Refusal is an error reply. The connection stays usable after one.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// IsRefusal reports whether err is an error reply that starts with prefix.
func IsRefusal(err error, prefix string) bool {
	refusal, ok := errors.AsType[Refusal](err)
	return ok && strings.HasPrefix(string(refusal), prefix)
}
