// Package web serves the read-only page: the list of boards, and a table for
// each.
//
// Pages are rendered here, by html/template, and work without their script,
// which only fetches them again. So there is no API to keep, and one place
// where users' text is escaped. A request copies a bounded number of rows under
// the DB's lock, and renders them after it has let go.
package web

import (
	"embed"
	"errors"
	"html/template"
	"net/http"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed templates
	templateFiles embed.FS

	templates = template.Must(template.ParseFS(templateFiles, "templates/*.html"))
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// New returns the handler of the page. Its links are relative, so a proxy may
// put it under any path. Checking a password is left to the caller.
func New(db *core.DB) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", page(db, "list", readList))
	mux.Handle("GET /board", page(db, "board", readBoard))
	mux.Handle("GET /assets/{file}", http.FileServerFS(assets))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

// page renders the named template with what read finds at a request's address.
func page[T any](db *core.DB, name string, read func(*core.DB, address) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var content T
		at, err := parseAddress(r.URL.Query())
		if err == nil {
			content, err = read(db, at)
		}
		// The templates are tested, so executing one fails only if the reader has gone.
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if err != nil {
			p := problemOf(err, at)
			w.WriteHeader(p.status)
			_ = templates.ExecuteTemplate(w, "problem", p)
			return
		}
		_ = templates.ExecuteTemplate(w, name, content)
	}
}

type problem struct {
	status        int
	Title, Detail string
}

func problemOf(err error, at address) problem {
	switch {
	case errors.Is(err, fault.ErrNoBoard), errors.Is(err, fault.ErrWrongType):
		return problem{http.StatusNotFound, "No such board", "There is no board called " + fault.Quote(at.key) + "."}
	case errors.Is(err, fault.ErrNoPeriod):
		return problem{http.StatusNotFound, "No such period", fault.Quote(at.key) + " has no period " + fault.Quote(at.period) + "."}
	case errors.Is(err, fault.ErrInvalid):
		return problem{http.StatusBadRequest, "Bad address", err.Error() + "."}
	}
	return problem{http.StatusServiceUnavailable, "Unavailable", err.Error() + "."}
}
