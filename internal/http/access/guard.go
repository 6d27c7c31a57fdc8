// Package access finds out who makes an HTTP request and what that user may see,
// and gives each error its status.
package access

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
)

// A Guard lets in the requests of a server's users, who log in by basic authentication.
type Guard struct {
	Users *acl.Users
	// While some user needs no password, a request must call the server localhost,
	// by an IP address, or by one of Hosts. Otherwise a web site could point its own
	// name at this machine, and so read the data through a visitor's browser.
	Hosts []string
	// AnyHost lifts that rule.
	AnyHost bool
}

var errHost = &refusal{http.StatusForbidden, "This server has no password for some user, so it answers only to localhost or an IP address. " +
	"Start it with --http-host NAME to use another name."}

type visitorKey struct{}

// Wrap passes a user's requests on to next, and has fail answer all others.
func (g Guard) Wrap(next http.Handler, fail func(http.ResponseWriter, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visitor, err := g.admit(r)
		if err != nil {
			fail(w, err)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitorKey{}, visitor)))
	})
}

// VisitorOf returns who makes a request, which a Guard must have let in.
func VisitorOf(r *http.Request) Visitor { return r.Context().Value(visitorKey{}).(Visitor) }

func (g Guard) admit(r *http.Request) (Visitor, error) {
	if !g.answersTo(r.Host) {
		return Visitor{}, errHost
	}
	user, named := g.logIn(r)
	switch {
	case user != nil:
		return Visitor{g.Users, user, named}, nil
	case g.Users.HaveFile():
		return Visitor{}, errNoUser
	}
	return Visitor{}, &refusal{http.StatusUnauthorized, "This needs the server's password, with any user name."}
}

// logIn returns the user who makes a request, or nil, and whether the request has credentials.
func (g Guard) logIn(r *http.Request) (user *acl.User, named bool) {
	name, password, named := r.BasicAuth()
	if !named {
		return g.Users.Unnamed(), false
	}
	if name == "" || !g.Users.HaveFile() {
		name = acl.DefaultUser
	}
	user = g.Users.Login(name, []byte(password))
	if user == nil {
		time.Sleep(acl.FailedLoginDelay)
	}
	return user, true
}

// answersTo reports whether a Host header is allowed. See Guard.Hosts.
func (g Guard) answersTo(host string) bool {
	if _, open := g.Users.WithoutPassword(); !open || g.AnyHost {
		return true
	}
	name := hostName(host)
	return name == "localhost" || net.ParseIP(name) != nil || slices.ContainsFunc(g.Hosts, func(h string) bool { return hostName(h) == name })
}

// hostName returns a host without its port, in lower case.
func hostName(host string) string { return strings.ToLower((&url.URL{Host: host}).Hostname()) }
