//go:build !unix

package main

// clientsThatFit returns clients, as this system sets no limit on a process's sockets.
func clientsThatFit(clients int) int { return clients }
