package main

import "log/slog"

const (
	// ownDescriptors are kept for the log, snapshots and other nodes.
	ownDescriptors = 48
	// httpDescriptors are kept for the HTTP port, however many clients there are.
	httpDescriptors = 16
)

// connectionsThatFit shares the process's descriptors out between the RESP port,
// which comes first, and the HTTP port. Neither port can then take those that
// the server needs for its files.
func connectionsThatFit(maxClients, descriptors int) (resp, http int) {
	resp = max(min(maxClients, descriptors-ownDescriptors-httpDescriptors), 1)
	if resp < maxClients {
		slog.Warn("too few file descriptors for --max-clients: raise ulimit -n, or LimitNOFILE under systemd",
			"max_clients", resp, "descriptors", descriptors, "needed", maxClients+ownDescriptors+httpDescriptors)
	}
	return resp, max(min(maxClients, descriptors-ownDescriptors-resp), httpDescriptors)
}
