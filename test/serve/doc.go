// Package serve tests "tiebreak serve" as an operator meets it: the built
// program, with its flags, environment, signals and limits.
package serve
