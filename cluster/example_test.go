package cluster_test

import (
	"errors"
	"log"
	"net"
	"os"

	"github.com/tiebreakdb/tiebreak/cluster"
	"github.com/tiebreakdb/tiebreak/server"
)

// Each of three machines runs this, with its own name.
func Example() {
	name := os.Getenv("NODE")
	db, err := cluster.Open("data", cluster.Config{
		Node:      name,
		Peers:     map[string]string{"db1": "db1:7379", "db2": "db2:7379", "db3": "db3:7379"},
		Advertise: name + ":6379",
		Secret:    os.Getenv("CLUSTER_SECRET"),
	})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", ":6379")
	if err == nil {
		s := server.New(db, server.Options{Password: os.Getenv("PASSWORD")})
		err = errors.Join(s.Serve(listener), s.Close())
	}
	if err := errors.Join(err, db.Close()); err != nil {
		log.Fatal(err)
	}
}
