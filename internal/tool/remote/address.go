package remote

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// Parse reads a host:port address, or a redis://, rediss:// or unix:// URL. A
// password that is not empty replaces the URL's. Errors never repeat an address
// that may hold a password.
func Parse(address, password string) (*Server, error) {
	const want = "a server's address is HOST:PORT or redis[s]://[USER:PASSWORD@]HOST:PORT[/DATABASE]"
	if _, err := strconv.ParseUint(address, 10, 16); err == nil {
		return nil, fmt.Errorf("a server's address needs a host too: write 127.0.0.1:%s", address)
	}
	if !strings.Contains(address, "://") {
		address = "redis://" + address
	}
	s, err := parseURL(address)
	if _, malformed := errors.AsType[*url.Error](err); malformed || err != nil && strings.Contains(address, "@") {
		return nil, errors.New(want + ", with any punctuation in the password percent-encoded")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", want, err)
	}
	s.password = cmp.Or(password, s.password)
	return s, nil
}

func parseURL(address string) (*Server, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	s := &Server{user: u.User.Username()}
	s.password, _ = u.User.Password()
	switch u.Scheme {
	case "unix":
		s.network, s.address = "unix", u.Path
		if u.Path == "" {
			return nil, errors.New("the path of the socket is missing")
		}
	case "redis", "rediss":
		host := cmp.Or(u.Hostname(), "localhost")
		s.network, s.address = "tcp", net.JoinHostPort(host, cmp.Or(u.Port(), "6379"))
		if u.Scheme == "rediss" {
			s.tls = &tls.Config{ServerName: host}
		}
		if err := s.setOption("db", strings.Trim(u.Path, "/")); err != nil {
			return nil, err
		}
	default:
		return nil, fmt.Errorf("the scheme %s is unknown", fault.Quote(u.Scheme))
	}
	query := u.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		values := query[name]
		if err := s.setOption(name, values[len(values)-1]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// setOption takes one option of a URL's query, which has go-redis's names.
func (s *Server) setOption(name, value string) (err error) {
	switch {
	case value == "" || slices.Contains(tuningOptions, name):
	case name == "db":
		s.database, err = strconv.Atoi(value)
		if err != nil || s.database < 0 {
			return fmt.Errorf("%s is not the number of a database", fault.Quote(value))
		}
	case name == "client_name":
		s.clientName = value
	case name == "auth_empty_password":
		s.emptyPassword, err = strconv.ParseBool(value)
	case name == "skip_verify" && s.tls != nil:
		s.tls.InsecureSkipVerify, err = strconv.ParseBool(value)
	default:
		return fmt.Errorf("the option %s is unknown for this scheme", fault.Quote(name))
	}
	if err != nil {
		return fmt.Errorf("the option %s must be true or false", name)
	}
	return nil
}

// tuningOptions have no effect. They are accepted so that the URL of an
// application that uses go-redis serves for the tools too.
var tuningOptions = strings.Fields(`
	protocol disable_identity identity_suffix context_timeout_enabled
	max_retries min_retry_backoff max_retry_backoff dialer_retries dialer_retry_timeout
	dial_timeout read_timeout write_timeout read_buffer_size write_buffer_size
	pool_fifo pool_size pool_timeout min_idle_conns max_idle_conns max_active_conns max_concurrent_dials
	pipeline_pool_size pipeline_min_idle_conns pipeline_read_buffer_size pipeline_write_buffer_size
	conn_max_idle_time idle_timeout conn_max_lifetime max_conn_age conn_max_lifetime_jitter conn_max_lifetime_reap_interval`)
