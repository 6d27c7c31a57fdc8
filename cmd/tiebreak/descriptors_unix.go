//go:build unix

package main

import (
	"log/slog"
	"syscall"
)

// reservedDescriptors are for the log, snapshots, HTTP and other nodes.
const reservedDescriptors = 64

// clientsThatFit lowers a limit on clients to what the process may open. Past
// it a client then gets an error in place of silence, and snapshots still work.
func clientsThatFit(clients int) int {
	var limit syscall.Rlimit // The runtime has raised it as far as it goes.
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return clients
	}
	needed := uint64(clients) + reservedDescriptors
	if uint64(limit.Cur) >= needed { //nolint:unconvert // It is signed on FreeBSD.
		return clients
	}
	fit := max(int(limit.Cur)-reservedDescriptors, 1)
	slog.Warn("too few file descriptors for --max-clients: raise ulimit -n, or LimitNOFILE under systemd",
		"max_clients", fit, "descriptors", limit.Cur, "needed", needed)
	return fit
}
