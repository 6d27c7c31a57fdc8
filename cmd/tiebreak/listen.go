package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/server"
)

// access is who may connect, and how. It holds for every port of a server.
type access struct {
	users    *acl.Users
	insecure bool        // other machines may connect without a password
	tls      *tls.Config // nil for plain text
}

// ports are a server's open listeners, and who may use them.
type ports struct {
	access
	resp net.Listener
	http net.Listener // nil without --http
}

func (c *serveCommand) openPorts() (p *ports, err error) {
	p = &ports{access: access{insecure: c.Insecure}}
	p.users, err = c.loadUsers()
	if err != nil {
		return nil, err
	}
	p.tls, err = loadTLS(c.TLSCert, c.TLSKey)
	if err != nil {
		return nil, err
	}
	p.resp, err = p.listen("--listen", c.Listen)
	if err != nil {
		return nil, err
	}
	if c.HTTP != "" {
		p.http, err = p.listen("--http", c.HTTP)
		if err != nil {
			p.close()
			return nil, err
		}
	}
	return p, nil
}

func (c *serveCommand) loadUsers() (*acl.Users, error) {
	if c.Users != "" {
		users, err := server.LoadUsers(c.Users)
		return (*acl.Users)(users), err
	}
	password, err := readSecret(c.PasswordFile)
	return acl.OneUser(password), err
}

// close closes the listeners that no server has closed yet.
func (p *ports) close() {
	_ = p.resp.Close()
	if p.http != nil {
		_ = p.http.Close()
	}
}

func loadTLS(certFile, keyFile string) (*tls.Config, error) {
	if certFile == "" {
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("load --tls-cert %s with --tls-key %s, which must be PEM files of one pair: %w", certFile, keyFile, err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
}

// listen opens the port that a flag names.
func (a *access) listen(flag, address string) (net.Listener, error) {
	resolved, err := a.resolve(flag, address)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", resolved)
	switch {
	case errors.Is(err, os.ErrPermission):
		return nil, fmt.Errorf("%w: choose a port above 1023 with %s", err, flag)
	case errors.Is(err, syscall.EADDRNOTAVAIL):
		return nil, fmt.Errorf("%w: give %s one of this machine's addresses, or :%d for all of them", err, flag, resolved.Port)
	case err != nil:
		return nil, fmt.Errorf("%w: stop the program that has the port, or choose another address with %s", err, flag)
	case a.tls != nil:
		return tls.NewListener(listener, a.tls), nil
	}
	return listener, nil
}

// resolve returns the address to bind, if it is safe to. A name is judged by
// what it resolves to, and is not looked up a second time.
func (a *access) resolve(flag, address string) (*net.TCPAddr, error) {
	if address == "" {
		return nil, fmt.Errorf("%s is empty: give an address like 127.0.0.1:6379", flag)
	}
	if _, err := strconv.ParseUint(address, 10, 16); err == nil {
		return nil, fmt.Errorf("%s needs a host too: write %s 127.0.0.1:%s", flag, flag, address)
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s must be an address like 127.0.0.1:6379: %w", flag, err)
	}
	if resolved.IP.IsLoopback() || a.insecure {
		return resolved, nil
	}
	return resolved, a.expose(flag, address)
}

// expose lets a port listen beyond loopback without --insecure, if the users allow that.
func (a *access) expose(flag, address string) error {
	name, open := a.users.WithoutPassword()
	switch {
	case flag == "--http" && a.users.HaveFile():
		return nil // A user without a password is how a scoreboard is made public.
	case open && a.users.HaveFile():
		return fmt.Errorf("%s %s is beyond loopback, and the user %s is nopass, so anyone who can reach it could log in: "+
			"give that user a password, or add --insecure if that is meant", flag, address, name)
	case open:
		return fmt.Errorf("%s %s is beyond loopback, so anyone who can reach it could use the data: "+
			"add --password-file FILE, or --insecure if the network is trusted", flag, address)
	}
	a.users.RequirePasswords("the server listens beyond loopback and was started without --insecure")
	return nil
}
