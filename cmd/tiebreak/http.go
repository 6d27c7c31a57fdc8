package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	httpaccess "github.com/tiebreakdb/tiebreak/internal/http/access"
	"github.com/tiebreakdb/tiebreak/internal/http/api"
	"github.com/tiebreakdb/tiebreak/internal/http/monitor"
	"github.com/tiebreakdb/tiebreak/internal/http/web"
	"github.com/tiebreakdb/tiebreak/server"
)

// httpFlags are those of serve that concern the HTTP port.
type httpFlags struct {
	HTTP         string       `placeholder:"ADDR" help:"The address at which to serve the web page, the JSON API, /metrics, /healthz and /readyz."`
	HTTPHost     []string     `name:"http-host" placeholder:"NAME" help:"A name by which the HTTP port may be called while some user has no password. Repeat it for more names."`
	HTTPOrigin   []api.Origin `name:"http-origin" placeholder:"ORIGIN" help:"A site, such as https://example.com, whose pages may call the JSON API. Repeat it for more sites."`
	HTTPCommands bool         `name:"http-commands" help:"Run the commands that are posted to /api/command."`
}

func (f *httpFlags) validateHTTP() error {
	if f.HTTP == "" && (f.HTTPCommands || f.HTTPOrigin != nil) {
		return errors.New("--http-commands and --http-origin concern the HTTP port: open it with --http ADDR")
	}
	for _, host := range f.HTTPHost {
		if host == "" || strings.ContainsAny(host, "/* ") {
			return fmt.Errorf("--http-host takes one name, with no scheme, path or wildcard, not %q", host)
		}
	}
	return nil
}

// httpServer returns the server of an HTTP port that has so many connections.
func (c *serveCommand) httpServer(db *core.DB, srv *server.Server, users *acl.Users, connections int) *http.Server {
	guard := httpaccess.Guard{Users: users, Hosts: c.HTTPHost, AnyHost: c.Insecure && !users.HaveFile()}
	// Live views keep their connections, so some are left for probes and pages.
	options := api.Options{DB: db, Guard: guard, Origins: c.HTTPOrigin, MaxViewers: connections - min(connections/8, 64)}
	if c.HTTPCommands {
		options.Commands = srv
	}
	serving, endLiveViews := context.WithCancel(context.Background())
	site := &http.Server{
		Handler:        monitor.Handler(monitor.Options{DB: db, Server: srv, Guard: guard, API: api.New(options), Page: web.New(db)}),
		BaseContext:    func(net.Listener) context.Context { return serving },
		ConnContext:    api.ConnContext,
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   time.Minute,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	site.RegisterOnShutdown(endLiveViews)
	return site
}

// stopHTTP gives the requests under way a second to finish, since one may be a write.
func stopHTTP(site *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if site.Shutdown(ctx) != nil {
		_ = site.Close() // Its error is the listener's, which is closed already.
	}
}
