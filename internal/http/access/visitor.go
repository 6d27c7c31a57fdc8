package access

import (
	"net/http"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
)

// A Visitor is the user who makes a request.
type Visitor struct {
	users *acl.Users
	user  *acl.User
	named bool // the request has credentials
}

// top is the command that a user needs to see a board.
var top = command.NewTable().Named([]byte("lb.top"))

var errNoUser = &refusal{http.StatusUnauthorized, "This needs the name and password of a user."}

// Rules returns what the visitor may do.
func (v Visitor) Rules() *acl.Rules { return v.user.Rules }

// Sees reports whether the visitor may see a board at key.
func (v Visitor) Sees(key []byte) bool {
	return v.Rules().AllowsCommand(top.FullName, top.ACL) && v.Rules().AllowsKey(key, true, false)
}

// CheckBoard refuses a visitor who may not see a board at key, whether there is one or not.
func (v Visitor) CheckBoard(key string) error {
	return v.check(v.Sees([]byte(key)), "LB.TOP on this key")
}

// CheckList refuses a visitor who may see no board at all.
func (v Visitor) CheckList() error {
	return v.check(v.Rules().AllowsCommand(top.FullName, top.ACL), "LB.TOP")
}

// CheckMetrics refuses a visitor who may not see the server's metrics.
func (v Visitor) CheckMetrics() error {
	return v.check(v.Rules().AllowsCommand("info", acl.Slow|acl.Dangerous), "INFO")
}

func (v Visitor) check(allowed bool, need string) error {
	if allowed {
		return nil
	}
	return v.Refuse("This needs a user who may call " + need + ".")
}

// Refuse returns the error for something that the visitor may not do. It asks
// for credentials if the request has none.
func (v Visitor) Refuse(message string) error {
	if v.named {
		return &refusal{http.StatusForbidden, message}
	}
	return &refusal{http.StatusUnauthorized, message}
}

// Renew brings v up to date with the users file, for a request that lasts. It
// fails if the user is no longer let in.
func (v *Visitor) Renew() error {
	if !v.user.Outdated() {
		return nil
	}
	user := v.users.Unnamed()
	if v.named {
		user = v.users.Find(v.user.Name)
	}
	if user == nil {
		return errNoUser
	}
	v.user = user
	return nil
}
