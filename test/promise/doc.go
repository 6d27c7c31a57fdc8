// Package promise tests that a program written against any release keeps working.
// Its testdata/released has a folder for each release, which lists its Go API,
// commands, routes and metrics, and that of cmd/tiebreak lists its flags.
// Additions pass, and an incompatible change fails.
//
// A release gets its folder when it is made. Add any new route to the requests in
// server_test.go, and run, on Linux, with the release's name:
//
//	go test ./test/promise ./cmd/tiebreak -run Released -renew v2
//
// That writes each of its listings anew, unless an earlier release's promise is broken.
package promise
