// Package test checks the product from outside, over real connections: it
// replays the cases in testdata and the examples in the manual, and compares
// random histories with the naive model of boards.
package test
