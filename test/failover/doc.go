// Package failover tests clusters of real processes: killed, paused, changed with
// "tiebreak cluster", and followed by stock Redis clients.
package failover
