// Package monitor is what a server answers over HTTP: /healthz and /readyz for
// anyone, and /metrics, the API and the web page for the users who may see them.
//
// It is apart from package server so that a program that embeds one links no
// HTTP or Prometheus code.
package monitor

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/http/access"
	"github.com/tiebreakdb/tiebreak/internal/stats"
)

// Options say what is served, and to whom.
type Options struct {
	DB     *core.DB
	Server stats.Server
	Guard  access.Guard
	API    http.Handler // for /api/. It applies the Guard itself, so as to refuse in JSON
	Page   http.Handler // for every other path
}

// Handler returns the handler of the HTTP port.
func Handler(o Options) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		&collector{db: o.DB, server: o.Server},
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	metrics := promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	serveMetrics := func(w http.ResponseWriter, r *http.Request) {
		if err := access.VisitorOf(r).CheckMetrics(); err != nil {
			access.FailInText(w, err)
			return
		}
		metrics.ServeHTTP(w, r)
	}

	routes := http.NewServeMux()
	routes.Handle("GET /healthz", probe(o.DB, checkHealth))
	routes.Handle("GET /readyz", probe(o.DB, checkReady))
	routes.Handle("GET /metrics", o.Guard.Wrap(http.HandlerFunc(serveMetrics), access.FailInText))
	routes.Handle("/api/", o.API)
	routes.Handle("/", o.Guard.Wrap(o.Page, access.FailInText))
	return routes
}
