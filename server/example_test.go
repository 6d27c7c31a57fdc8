package server_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"github.com/redis/go-redis/v9"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/server"
)

// A program serves its own DB, on a listener of its choosing, to any Redis client.
func Example() {
	db := engine.New()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	srv := server.New(db, server.Options{Password: "sesame"})
	go func() {
		if err := srv.Serve(listener); err != nil {
			log.Print(err)
		}
	}()

	ctx := context.Background()
	client := redis.NewClient(&redis.Options{Addr: listener.Addr().String(), Password: "sesame"})
	client.ZAdd(ctx, "arena", redis.Z{Member: "ann", Score: 100}, redis.Z{Member: "bob", Score: 120})
	fmt.Println(client.ZRangeArgs(ctx, redis.ZRangeArgs{Key: "arena", Start: 0, Stop: -1, Rev: true}).Result())

	fmt.Println(client.Close(), srv.Close(), db.Close())
	// Output:
	// [bob ann] <nil>
	// <nil> <nil> <nil>
}
