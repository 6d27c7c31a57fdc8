// Package promise tests that a program written against the last release keeps
// working. Its testdata lists that release's Go API, commands, routes and
// metrics, and that of cmd/tiebreak lists its flags. Additions pass, and an
// incompatible change fails.
//
// The listings change only at a release. Add any new route to the requests in
// server_test.go, and run, on Linux:
//
//	go test ./test/promise ./cmd/tiebreak -run Released -renew
//
// That rewrites each listing, unless its promise is broken.
package promise
