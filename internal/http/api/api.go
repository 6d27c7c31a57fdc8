// Package api serves the JSON API under /api/: boards, their views, live views,
// and commands. openapi.json describes it.
package api

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/http/access"
	"github.com/tiebreakdb/tiebreak/internal/http/standings"
	"github.com/tiebreakdb/tiebreak/internal/jsontext"
)

//go:embed openapi.json
var description []byte

const jsonType = "application/json"

// Options say what the API serves, and to whom.
type Options struct {
	DB    *core.DB
	Guard access.Guard
	// Commands runs those of POST /api/command. If it is nil, they are refused.
	Commands command.Server
	// Origins are the other sites whose pages may call the API.
	Origins []Origin
	// MaxViewers is how many live views may be sent at once. Each keeps a connection.
	MaxViewers int
}

type api struct {
	Options
	feeds feeds
}

// New returns the handler of /api/. Its server should have [ConnContext].
func New(o Options) http.Handler {
	a := &api{Options: o, feeds: feeds{db: o.DB, maxViewers: o.MaxViewers, byView: map[standings.Address]*feed{}}}
	routes := http.NewServeMux()
	routes.Handle("GET /api/boards", route(a.listBoards))
	routes.Handle("GET /api/board", route(a.showBoard))
	routes.Handle("GET /api/board/live", route(a.followBoard))
	routes.Handle("POST /api/command", route(a.runCommand))
	routes.HandleFunc("GET /api/openapi.json", func(w http.ResponseWriter, r *http.Request) { send(w, r, description) })
	routes.Handle("/", route(func(_ http.ResponseWriter, r *http.Request) error {
		return access.Error(http.StatusNotFound, "there is no route "+fault.Quote(r.Method+" "+r.URL.Path)+": see /api/openapi.json")
	}))
	return allowOrigins(o.Origins, o.Guard.Wrap(routes, fail))
}

// A route answers a request, or returns an error before it has written anything.
type route func(http.ResponseWriter, *http.Request) error

func (serve route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := serve(w, r); err != nil {
		fail(w, err)
	}
}

func fail(w http.ResponseWriter, err error) {
	access.WriteHeader(w, jsonType, err)
	_, _ = w.Write(appendError(nil, err.Error())) // A client that has gone needs no answer.
}

// appendError keeps the message a string, though it may quote any bytes.
func appendError(dst []byte, message string) []byte {
	valid := bytes.ToValidUTF8([]byte(message), []byte("\uFFFD"))
	return append(jsontext.Append(append(dst, `{"error":`...), string(valid)), '}')
}

// send answers with a body and its ETag, or with 304 if the client has that body.
func send(w http.ResponseWriter, r *http.Request, body []byte) {
	sum := sha256.Sum256(body)
	tag := fmt.Sprintf(`"%x"`, sum[:16])
	w.Header().Set("ETag", tag)
	w.Header().Set("Cache-Control", "no-cache")
	// Not http.ServeContent, which also serves ranges, and fails in plain text.
	if held := r.Header.Get("If-None-Match"); held == "*" || strings.Contains(held, tag) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("Content-Type", jsonType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // A client that has gone needs no answer.
}
