// Package monitor is what a server answers over HTTP: /healthz and /readyz for
// anyone, and /metrics and the web page for those who have the password.
//
// It is apart from package server so that a program that embeds one links no
// HTTP or Prometheus code.
package monitor

import (
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/secret"
	"github.com/tiebreakdb/tiebreak/internal/stats"
)

// Options say what is served, and to whom.
type Options struct {
	DB     *core.DB
	Server stats.Server
	Page   http.Handler // for every other path

	// Password, unless empty, is required by basic authentication, under any user name.
	Password string
	// AnyHost lets a request without a password call the server by any name.
	// Otherwise it must use localhost or an IP address, since a web site can point
	// its own name at this machine and so read the data through a visitor's browser.
	AnyHost bool
}

// Handler returns the handler of the HTTP port.
func Handler(o Options) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		&collector{db: o.DB, server: o.Server},
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	private := http.NewServeMux()
	private.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	private.Handle("/", o.Page)

	public := http.NewServeMux()
	public.Handle("GET /healthz", probe(o.DB, checkHealth))
	public.Handle("GET /readyz", probe(o.DB, checkReady))
	public.Handle("/", guard(o, private))
	return public
}

func guard(o Options, next http.Handler) http.Handler {
	password := secret.NewPassword(o.Password)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, attempt, _ := r.BasicAuth(); {
		case !password.Accepts([]byte(attempt)):
			w.Header().Set("WWW-Authenticate", `Basic realm="Tiebreak", charset="UTF-8"`)
			http.Error(w, "This needs the server's password, with any user name.", http.StatusUnauthorized)
		case !password.Required() && !o.AnyHost && !isLocalName(r.Host):
			http.Error(w, "This server has no password, so it answers only to localhost or an IP address. "+
				"Start it with --password-file or --insecure to use another name.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isLocalName reports whether a Host header is one that DNS cannot have redirected.
func isLocalName(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name) != nil
}
