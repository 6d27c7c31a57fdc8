// Package monitor is what a server answers over HTTP: /healthz and /readyz for
// anyone, and /metrics and the web page for the users who may see them.
//
// It is apart from package server so that a program that embeds one links no
// HTTP or Prometheus code.
package monitor

import (
	"cmp"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/stats"
)

// Options say what is served, and to whom.
type Options struct {
	DB     *core.DB
	Server stats.Server
	Page   http.Handler // for every other path

	// Users log in by basic authentication. If nil, anyone may see everything.
	Users *acl.Users
	// While some user needs no password, a request must call the server localhost,
	// by an IP address, or by one of Hosts. Otherwise a web site could point its own
	// name at this machine, and so read the data through a visitor's browser.
	Hosts []string
	// AnyHost lifts that rule.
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
	o.Users = cmp.Or(o.Users, acl.OneUser(""))
	top := command.NewTable().Named([]byte("lb.top"))
	mayReadBoards := func(r *acl.Rules) bool { return r.AllowsCommand(top.FullName, top.ACL) && r.ReadsAllKeys() }
	mayReadInfo := func(r *acl.Rules) bool { return r.AllowsCommand("info", acl.Slow|acl.Dangerous) }

	routes := http.NewServeMux()
	routes.Handle("GET /healthz", probe(o.DB, checkHealth))
	routes.Handle("GET /readyz", probe(o.DB, checkReady))
	routes.Handle("GET /metrics", o.guard(mayReadInfo, "INFO", promhttp.HandlerFor(registry, promhttp.HandlerOpts{})))
	routes.Handle("/", o.guard(mayReadBoards, "LB.TOP on every key", o.Page))
	return routes
}
