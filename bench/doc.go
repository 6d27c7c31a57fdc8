// Package bench measures Tiebreak beside its peers in one run: the server beside
// Redis and Valkey, and the engine beside huandu/skiplist and tidwall/btree.
//
//	go test ./bench -bench .
//	go test ./bench -bench . -slow
//
// Every figure is a cost, so less is better. A benchmark reports ours as
// "tiebreak-UNIT", a peer's as "PEER-UNIT", and the peer's over ours as "x-PEER".
// docs/benchmarks.md gives the method, and the command in chart fills in its tables.
package bench
