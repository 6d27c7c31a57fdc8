// Package remote connects the subcommands to a running server.
//
// A Server gives two kinds of connection: a go-redis client for ordinary
// commands, and a Conn for replies too large to hold and pipelines too long to
// wait for. Neither ever sends a command twice, because a write whose reply
// was lost may have been applied.
package remote

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const (
	dialTimeout = 5 * time.Second
	// patience is how long a server may stay silent while it owes a reply.
	patience = time.Minute
)

// go-redis would print, on standard error, the failures that it also returns.
func init() { logging.Disable() }

// A Server says where a server is and how to log in to it.
type Server struct {
	options redis.Options
}

// Parse reads a host:port address, or a redis:// or rediss:// URL. A password
// that is not empty replaces the URL's. Errors never repeat the address, which
// may hold a password.
func Parse(address, password string) (*Server, error) {
	if _, err := strconv.ParseUint(address, 10, 16); err == nil {
		return nil, fmt.Errorf("a server's address needs a host too: write 127.0.0.1:%s", address)
	}
	if !strings.Contains(address, "://") {
		address = "redis://" + address
	}
	options, err := redis.ParseURL(address)
	if err != nil {
		const want = "a server's address is HOST:PORT or redis[s]://[USER:PASSWORD@]HOST:PORT[/DATABASE]"
		if _, malformed := errors.AsType[*url.Error](err); malformed || strings.Contains(address, "@") {
			return nil, errors.New(want + ", with any punctuation in the password percent-encoded")
		}
		return nil, fmt.Errorf("%s: %w", want, err)
	}
	if password != "" {
		options.Password = password
	}
	options.Protocol = 2
	options.MaxRetries = -1
	options.DialerRetries = 1
	options.DialTimeout = dialTimeout
	options.ReadTimeout = patience
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return &Server{*options}, nil
}

// String returns the server's host and port.
func (s *Server) String() string { return s.options.Addr }

// Database returns the number of the database that connections select.
func (s *Server) Database() int { return s.options.DB }

// Client connects, logs in and returns a client that speaks RESP2.
func (s *Server) Client(ctx context.Context) (*redis.Client, error) {
	options := s.options
	client := redis.NewClient(&options)
	if err := client.Ping(ctx).Err(); err != nil {
		_ = client.Close() // the first error is the one to tell
		return nil, s.cannotConnect(err)
	}
	return client, nil
}

func (s *Server) cannotConnect(err error) error {
	if strings.HasPrefix(err.Error(), "NOAUTH") {
		return fmt.Errorf("the server at %s needs a password, from a password file or in its URL", s)
	}
	mend := ""
	if err = lost(err); s.options.TLSConfig == nil && (errors.Is(err, errClosed) || errors.Is(err, syscall.ECONNRESET)) {
		mend = fmt.Sprintf("; if it serves TLS, write its address as rediss://%s", s)
	} else if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		mend = "; add its authority to the system's certificates or, on Linux, name that file in SSL_CERT_FILE"
	}
	return fmt.Errorf("cannot connect to %s: %w%s", s, err, mend)
}
