package command

import "github.com/tiebreakdb/tiebreak/internal/command/acl"

// A Request is one command from a caller that has no connection, as over HTTP.
type Request struct {
	Database int
	Rules    *acl.Rules
	Args     [][]byte
	// Answer takes the reply, in RESP2, unless the command fails. It may wait, and
	// must not keep the reply.
	Answer func(reply []byte)
}

// Space implements Caller.
func (r *Request) Space() int { return r.Database }

// A RequestFunc runs a Request. A struct that embeds one is a [Server], and gains
// no exported method by it.
type RequestFunc func(*Request) error

func (f RequestFunc) run(r *Request) error { return f(r) }

// A Server runs Requests, with the commands and the limits that its connections have.
type Server interface{ run(*Request) error }

// SendTo has s run the request.
func (r *Request) SendTo(s Server) error { return s.run(r) }
