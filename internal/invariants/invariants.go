// Package invariants switches on self-checks that cost too much for real use.
//
// In a build with the tag "invariants", a database checks all its indexes and
// counts after each batch, and panics at the first that is wrong:
//
//	go test -tags invariants -run TestAgainstModel ./test
//
// The checks are methods named Check, in a file check.go beside each structure.
// They compile in every build, so tests can call them without the tag.
package invariants
