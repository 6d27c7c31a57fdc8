package acl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/secret"
)

// DefaultUser is the user of a client that gives no name.
const DefaultUser = "default"

// FailedLoginDelay is how long a port keeps a client waiting before it says that
// a password is wrong, to slow down guessing.
const FailedLoginDelay = 250 * time.Millisecond

// A User is someone who may log in. Reading the file again makes new Users.
type User struct {
	Name  string
	Rules *Rules

	on         bool
	noPassword bool
	passwords  []secret.Digest
	outdated   atomic.Bool
}

// NeedsPassword reports whether the user is refused without a password.
func (u *User) NeedsPassword() bool { return !u.noPassword }

// Outdated reports whether the file has been read again since u was found.
func (u *User) Outdated() bool { return u.outdated.Load() }

// Users are all the users of a server, on all its ports. They are safe for
// concurrent use.
type Users struct {
	path      string // "" if there is no file
	isCommand func(name string) bool
	byName    atomic.Pointer[map[string]*User]

	mu               sync.Mutex // for Reload
	whyNeedPasswords string
}

// OneUser returns the users of a server that has no users file: only the default
// one, who may do everything, and needs the password unless that is empty.
func OneUser(password string) *Users {
	user := &User{Name: DefaultUser, on: true, noPassword: password == "", passwords: []secret.Digest{secret.Of([]byte(password))}}
	users := new(Users)
	users.byName.Store(&map[string]*User{DefaultUser: user})
	return users
}

// Load reads a users file. isCommand says which full names a rule may give.
func Load(path string, isCommand func(name string) bool) (*Users, error) {
	byName, err := readFile(path, isCommand)
	if err != nil {
		return nil, err
	}
	users := &Users{path: path, isCommand: isCommand}
	users.byName.Store(&byName)
	return users, nil
}

// HaveFile reports whether the users come from a file.
func (us *Users) HaveFile() bool { return us.path != "" }

// RequirePasswords makes Reload refuse a user who needs no password, and say why.
func (us *Users) RequirePasswords(why string) {
	us.mu.Lock()
	defer us.mu.Unlock()
	us.whyNeedPasswords = why
}

// Reload reads the file again. If it fails, the users stay as they were.
func (us *Users) Reload() error {
	if !us.HaveFile() {
		return errors.New("This Redis instance is not configured to use an ACL file. Start it with --users FILE.") //nolint:revive,staticcheck // Redis's text.
	}
	us.mu.Lock()
	defer us.mu.Unlock()
	byName, err := readFile(us.path, us.isCommand)
	if err != nil {
		return err
	}
	if name, found := withoutPassword(byName); found && us.whyNeedPasswords != "" {
		return fmt.Errorf("%s: the user %s is nopass, but %s", us.path, name, us.whyNeedPasswords)
	}
	for _, old := range *us.byName.Swap(&byName) {
		old.outdated.Store(true)
	}
	return nil
}

// Names returns the names of all users, in order.
func (us *Users) Names() []string { return slices.Sorted(maps.Keys(*us.byName.Load())) }

// Find returns the user of that name, or nil if there is none who is on.
func (us *Users) Find(name string) *User {
	user := (*us.byName.Load())[name]
	if user == nil || !user.on {
		return nil
	}
	return user
}

// Unnamed returns the user of a client that has not logged in, or nil if such a
// client is not let in.
func (us *Users) Unnamed() *User {
	user := us.Find(DefaultUser)
	if user == nil || user.NeedsPassword() {
		return nil
	}
	return user
}

// Login returns the user who has that name and password. If it returns nil, the
// caller waits for FailedLoginDelay before it answers.
func (us *Users) Login(name string, password []byte) *User {
	attempt, user := secret.Of(password), us.Find(name)
	if user == nil || user.NeedsPassword() && !slices.ContainsFunc(user.passwords, attempt.Equal) {
		return nil
	}
	return user
}

// WithoutPassword returns a user who can log in with no password, if there is one.
func (us *Users) WithoutPassword() (name string, found bool) {
	return withoutPassword(*us.byName.Load())
}

func withoutPassword(byName map[string]*User) (name string, found bool) {
	for _, user := range byName {
		if user.on && user.noPassword && (!found || user.Name < name) {
			name, found = user.Name, true
		}
	}
	return name, found
}
