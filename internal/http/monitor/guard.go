package monitor

import (
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
)

// guard passes on the requests of users whose rules are allowed. need says in
// words what such a user may call.
func (o *Options) guard(allowed func(*acl.Rules) bool, need string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !o.answersTo(r.Host) {
			http.Error(w, "This server has no password for some user, so it answers only to localhost or an IP address. "+
				"Start it with --http-host NAME to use another name.", http.StatusForbidden)
			return
		}
		switch user, named := o.logIn(r); {
		case user != nil && allowed(user.Rules):
			next.ServeHTTP(w, r)
		case user != nil && named:
			http.Error(w, "This needs a user who may call "+need+".", http.StatusForbidden)
		default:
			message := "This needs the server's password, with any user name."
			if o.Users.HaveFile() {
				message = "This needs the name and password of a user who may call " + need + "."
			}
			w.Header().Set("WWW-Authenticate", `Basic realm="Tiebreak", charset="UTF-8"`)
			http.Error(w, message, http.StatusUnauthorized)
		}
	})
}

// logIn returns the user who makes a request, or nil, and whether the request has credentials.
func (o *Options) logIn(r *http.Request) (user *acl.User, named bool) {
	name, password, named := r.BasicAuth()
	if !named {
		return o.Users.Unnamed(), false
	}
	if name == "" || !o.Users.HaveFile() {
		name = acl.DefaultUser
	}
	user = o.Users.Login(name, []byte(password))
	if user == nil {
		time.Sleep(acl.FailedLoginDelay)
	}
	return user, true
}

// answersTo reports whether a Host header is allowed. See Options.Hosts.
func (o *Options) answersTo(host string) bool {
	if _, open := o.Users.WithoutPassword(); !open || o.AnyHost {
		return true
	}
	name := hostName(host)
	return name == "localhost" || net.ParseIP(name) != nil || slices.ContainsFunc(o.Hosts, func(h string) bool { return hostName(h) == name })
}

// hostName returns a host without its port, in lower case.
func hostName(host string) string { return strings.ToLower((&url.URL{Host: host}).Hostname()) }
