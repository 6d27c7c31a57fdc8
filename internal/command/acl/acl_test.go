package acl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func load(t *testing.T, text string) (*Users, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "users.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path, func(name string) bool { return slices.Contains([]string{"get", "client", "client|id"}, name) })
}

func mustLoad(t *testing.T, text string) *Users {
	t.Helper()
	users, err := load(t, text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return users
}

// hashOfP is the SHA-256 of "p".
const hashOfP = "148de9c5a7a44d19e56cd9ae1a554bf67847afb0c58f6e12fa29ac7ddfca9940"

func TestFileAsPeopleTypeIt(t *testing.T) {
	const clean = "user Ann on >Sé#1 %R~Cup:* +get\nuser bob on #" + hashOfP + " allkeys allchannels allcommands\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, "\ufeff" + clean, utf16, strings.TrimSpace(clean),
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, " ", "\t\u00a0 "), strings.ReplaceAll(clean, "\n", " # why\n\n  #user off\n"),
		strings.NewReplacer("user", "USER", " on", " On", "%R", "%r", "+get", "+GET", "allkeys", "AllKeys", hashOfP, strings.ToUpper(hashOfP)).Replace(clean),
	} {
		users := mustLoad(t, text)
		ann, bob := users.Login("Ann", []byte("Sé#1")), users.Login("bob", []byte("p"))
		if ann == nil || bob == nil || bob.Rules != nil || len(users.Names()) != 2 || users.Unnamed() != nil {
			t.Fatalf("%q: Ann is %+v and bob %+v", text, ann, bob)
		}
		if r := ann.Rules; !r.AllowsCommand("get", Read) || !r.AllowsKey([]byte("Cup:1"), true, false) ||
			r.AllowsKey([]byte("cup:1"), true, false) || r.AllowsKey([]byte("Cup:1"), false, true) {
			t.Errorf("%q: Ann's rules are %s", text, r.Encode())
		}
	}
}

func TestBadFileNamesItsLineButNoPassword(t *testing.T) {
	for line, want := range map[string]string{
		"user a on sesame":               "line 3: word 4: it is not one of",
		"user a on >open sesame":         "line 3: word 5",
		"user a on > sesame":             "line 3: word 4: the password must follow",
		"user a <sesame":                 "line 3: word 3",
		"user a #sesame":                 "line 3: word 3: a hash is",
		"user >sesame":                   "line 3: a line must start",
		"sesame":                         "line 3: a line must start",
		"user a >s\xe9same":              "line 3: this is not UTF-8",
		"user a resetkeys":               "line 3: 'resetkeys'",
		"user a (~a +get)":               "line 3: '(~a'",
		"user a %X~a":                    "line 3: '%X~a'",
		"user a +gte":                    "line 3: '+gte': there is no such command",
		"user a +get|a":                  "line 3: '+get|a': there is no such command",
		"user a -@danger":                "line 3: '-@danger': there is no such category",
		"user a allkeys %R~a":            "line 3: '%R~a': it has no effect",
		"user a &* &a":                   "line 3: '&a': it has no effect",
		"user first on >sesame ~* +@all": "line 3: the user 'first' has an earlier line",
	} {
		_, err := load(t, "user first\r\n\r\n"+line)
		if err == nil || !strings.Contains(err.Error(), "users.txt, "+want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
	if _, err := load(t, "# nobody\n"); err == nil || !strings.Contains(err.Error(), "has no users") {
		t.Errorf("a file without users: %v", err)
	}
}

func TestLogin(t *testing.T) {
	users := mustLoad(t, "user two on >a >b\nuser open on >a nopass\nuser closed on nopass >a\nuser bare on\nuser off >a\nuser shut on nopass off")
	for login, want := range map[string]bool{
		"two a": true, "two b": true, "two c": false, "Two a": false, "open c": true, "closed a": true, "closed ": false,
		"bare ": false, "off a": false, "shut ": false, "default ": false,
	} {
		name, password, _ := strings.Cut(login, " ")
		if got := users.Login(name, []byte(password)) != nil; got != want {
			t.Errorf("%q: let in is %v", login, got)
		}
	}
	if name, _ := users.WithoutPassword(); name != "open" {
		t.Errorf("the user without a password is %q", name)
	}
}

func TestRulesAreStoredWithoutSecrets(t *testing.T) {
	for rules, want := range map[string]string{
		"allkeys -@all +client -client|id":   "u ~* -@all +client -client|id",
		"%R~a* &b +@all -@write":             "u %R~a* &b +@all -@write",
		"":                                   "u",
		"~* +@all":                           "u ~* +@all",
		"~* &* +@all -get":                   "u ~* &* +@all -get",
		"~* &* +@read":                       "u ~* &* +@read",
		"%R~* %W~* &* -get allcommands +get": "",
	} {
		stored := mustLoad(t, "user u on >sesame #"+hashOfP+" "+rules).Find("u").Rules.Encode()
		decoded, err := DecodeRules(stored)
		if stored != want || err != nil || decoded.Encode() != want {
			t.Errorf("%s: stored as %q, and read as %q, %v", rules, stored, decoded.Encode(), err)
		}
	}
	r, _ := DecodeRules("u +client -client|id +@fast -get")
	for name, want := range map[string]bool{"client|list": true, "client|id": false, "get": false, "set": false} {
		if got := r.AllowsCommand(name, Slow); got != want {
			t.Errorf("%s: allowed is %v", name, got)
		}
	}
}
