// Package web serves the read-only page: the list of boards, and a table for
// each.
//
// Pages are rendered here, by html/template, and work without their script,
// which only fetches them again. So there is one place where users' text is
// escaped. Package standings reads the rows.
package web

import (
	"embed"
	"errors"
	"html/template"
	"net/http"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/http/access"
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
// put it under any path. Requests must come through an [access.Guard].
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
func page[T any](db *core.DB, name string, read func(*core.DB, access.Visitor, address) (T, error)) http.HandlerFunc {
	const html = "text/html; charset=utf-8"
	return func(w http.ResponseWriter, r *http.Request) {
		var content T
		at, err := parseAddress(r.URL.Query())
		if err == nil {
			content, err = read(db, access.VisitorOf(r), at)
		}
		// The templates are tested, so executing one fails only if the reader has gone.
		if err != nil {
			access.WriteHeader(w, html, err)
			_ = templates.ExecuteTemplate(w, "problem", problemOf(err, at))
			return
		}
		w.Header().Set("Content-Type", html)
		_ = templates.ExecuteTemplate(w, name, content)
	}
}

// A frame is what every page has.
type frame struct {
	Title    string
	Home     string // the list of the page's database
	Database int
}

func frameOf(title string, at address) frame {
	return frame{title, keyAddress(at.DB, "").listLink(), at.DB}
}

type problem struct {
	frame
	Detail string
}

func problemOf(err error, at address) problem {
	title := http.StatusText(access.Status(err))
	switch {
	case errors.Is(err, fault.ErrNoBoard):
		title = "No such board"
	case errors.Is(err, fault.ErrNoPeriod):
		title = "No such period"
	case errors.Is(err, fault.ErrInvalid):
		title = "Bad address"
	}
	return problem{frameOf(title, at), strings.TrimSuffix(err.Error(), ".") + "."}
}
