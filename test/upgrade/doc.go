// Package upgrade tests a cluster whose nodes go, one at a time, from the first
// release to the present program.
package upgrade
