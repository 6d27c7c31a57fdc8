package access

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A refusal is an error that has its own status.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

// Error returns an error that is answered with the given status.
func Error(status int, message string) error { return &refusal{status, message} }

// Status returns the status of a request that has failed with err.
func Status(err error) int {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status
	}
	switch {
	case errors.Is(err, fault.ErrNoBoard), errors.Is(err, fault.ErrNoPeriod):
		return http.StatusNotFound
	case errors.Is(err, fault.ErrInvalid), errors.Is(err, fault.ErrRange):
		return http.StatusBadRequest
	}
	return http.StatusServiceUnavailable
}

// WriteHeader starts the response to a request that has failed with err.
func WriteHeader(w http.ResponseWriter, contentType string, err error) {
	status := Status(err)
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="Tiebreak", charset="UTF-8"`)
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
}

// FailInText answers a request that has failed with err, in plain text.
func FailInText(w http.ResponseWriter, err error) {
	WriteHeader(w, "text/plain; charset=utf-8", err)
	_, _ = fmt.Fprintln(w, err) // A client that has gone needs no answer.
}
