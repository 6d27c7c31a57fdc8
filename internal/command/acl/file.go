package acl

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/net/resp"
	"github.com/tiebreakdb/tiebreak/internal/secret"
)

// readFile reads lines of the form "user NAME RULE...". A line that starts with #
// is a comment, and so is what follows a # that stands alone.
func readFile(path string, isCommand func(string) bool) (map[string]*User, error) {
	lines, err := secret.ReadLines(path)
	if err != nil {
		return nil, fmt.Errorf("read the users: %w", err)
	}
	byName := map[string]*User{}
	for i, line := range lines {
		words := strings.Fields(line)
		if comment := slices.Index(words, "#"); comment >= 0 {
			words = words[:comment]
		}
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		user, err := parseUser(words, isCommand)
		if err == nil && byName[user.Name] != nil {
			err = fmt.Errorf("the user %s has an earlier line too: put all its rules on one", fault.Quote(user.Name))
		}
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, i+1, err)
		}
		byName[user.Name] = user
	}
	if len(byName) == 0 {
		return nil, fmt.Errorf("%s has no users: add a line such as 'user admin on >PASSWORD ~* &* +@all'", path)
	}
	return byName, nil
}

func parseUser(words []string, isCommand func(string) bool) (*User, error) {
	switch {
	case slices.ContainsFunc(words, func(word string) bool { return !secret.IsText(word) }):
		return nil, errors.New("this is not UTF-8 text: save the file as that")
	case len(words) < 2 || !strings.EqualFold(words[0], "user") || words[1][0] == '>':
		return nil, errors.New("a line must start with 'user' and a name, or with # for a comment")
	}
	user := &User{Name: words[1], Rules: newRules(words[1])}
	for i := 2; i < len(words); i++ {
		err := user.add(words[i], isCommand)
		if errors.Is(err, errNoRule) {
			err = errors.New("it is not one of on, off, >password, #hash, nopass, ~keys, %R~keys, %W~keys, &channels, " +
				"allkeys, allchannels, allcommands, +command, -command, +@category and -@category")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", showWord(words, i), err)
		}
	}
	user.Rules = user.Rules.orNil()
	return user, nil
}

// redisOnlyRules are the words of Redis's syntax that are not understood here.
var redisOnlyRules = strings.Fields("reset resetpass resetkeys resetchannels nocommands clearselectors sanitize-payload skip-sanitize-payload")

// showWord names a word of a line for an error. It quotes only a word that looks
// like a rule, since any other may be a mistyped password.
func showWord(words []string, i int) string {
	if strings.ContainsAny(words[i][:1], "+-~%&(") || slices.Contains(redisOnlyRules, strings.ToLower(words[i])) {
		return fault.Quote(words[i])
	}
	return fmt.Sprint("word ", i+1)
}

func (u *User) add(word string, isCommand func(string) bool) error {
	switch keyword := strings.ToLower(word); {
	case keyword == "on" || keyword == "off":
		u.on = keyword == "on"
	case keyword == "nopass":
		u.noPassword, u.passwords = true, nil
	case word[0] == '>' || word[0] == '#':
		digest, err := parsePassword(word)
		u.noPassword, u.passwords = false, append(u.passwords, digest)
		return err
	default:
		return u.Rules.add(word, isCommand)
	}
	return nil
}

// parsePassword reads >password or #hash.
func parsePassword(word string) (digest secret.Digest, err error) {
	text := word[1:]
	switch {
	case word[0] == '#':
		hash, err := hex.DecodeString(text)
		if err != nil || len(hash) != len(digest) {
			return digest, errors.New("a hash is # and the 64 hexadecimal digits of a SHA-256; a comment has a space after its #")
		}
		return secret.Digest(hash), nil
	case text == "":
		return digest, errors.New("the password must follow > with no space between")
	case len(text) > resp.Unauthenticated.Argument:
		return digest, fmt.Errorf("the password is longer than the %d bytes that a client may send", resp.Unauthenticated.Argument)
	}
	return secret.Of([]byte(text)), nil
}
