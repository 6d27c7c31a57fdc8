package api

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/http/access"
)

// An Origin is a site, as a browser names it: https://example.com.
type Origin string

// UnmarshalText reads an origin as a person may write it, with capitals, a default
// port or a slash at the end.
func (o *Origin) UnmarshalText(text []byte) error {
	u, err := url.Parse(strings.TrimSuffix(strings.ToLower(string(text)), "/"))
	if err != nil || u.Scheme == "" || u.Host == "" || strings.Contains(u.Host, "*") || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
		return fmt.Errorf("an origin is a scheme and a host, such as https://example.com, with no path or wildcard, not %q", text)
	}
	u.Host = strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	*o = Origin(u.String())
	return nil
}

var errOrigin = access.Error(http.StatusForbidden, "a page of another site may call this API only if --http-origin names that site")

// allowOrigins lets pages of the given origins call next. A browser keeps other
// sites from reading a response, and this handler keeps them from posting.
func allowOrigins(origins []Origin, next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header, origin := w.Header(), r.Header.Get("Origin")
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Vary", "Origin")
		allowed := slices.Contains(origins, Origin(origin))
		if allowed {
			header.Set("Access-Control-Allow-Origin", origin)
			header.Set("Access-Control-Allow-Credentials", "true")
			header.Set("Access-Control-Expose-Headers", "ETag")
		}
		// A browser asks first whether it may call, and does so without credentials.
		switch asks := r.Method == http.MethodOptions && origin != ""; {
		case asks && allowed:
			header.Set("Access-Control-Allow-Methods", "GET, POST")
			header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, If-None-Match")
			header.Set("Access-Control-Max-Age", "600")
			w.WriteHeader(http.StatusNoContent)
		case asks, !allowed && protection.Check(r) != nil:
			fail(w, errOrigin)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
