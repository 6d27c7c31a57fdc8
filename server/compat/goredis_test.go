package compat_test

import (
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// gives returns a check that a call's result is want.
func gives[T any](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, %v; want %#v", got, err, want)
		}
	}
}

// The same leaderboard code runs on a sorted set and on a board. Only the
// order of the tie differs. Protocol 0 is the client's default.
func TestGoRedis(t *testing.T) {
	for _, protocol := range []int{0, 2} {
		for _, onBoard := range []bool{false, true} {
			t.Run(fmt.Sprintf("protocol=%d/board=%v", protocol, onBoard), func(t *testing.T) {
				client := redis.NewClient(&redis.Options{Addr: servertest.Start(t, server.Options{}).Addr, Protocol: protocol})
				defer func() { _ = client.Close() }()
				first, second := "zoe", "abe"
				if onBoard {
					gives(t, "OK")(client.Do(t.Context(), "LB.CREATE", "lb", "BY", "score", "DESC").Text())
					first, second = second, first
				}
				runLeaderboard(t, client, first, second)
			})
		}
	}
}

func runLeaderboard(t *testing.T, client *redis.Client, first, second string) {
	ctx := t.Context()
	_, err := client.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		tx.ZAdd(ctx, "lb", redis.Z{Score: 1e10, Member: "abe"}, redis.Z{Score: 5, Member: "mia"})
		tx.ZIncrBy(ctx, "lb", 1e10, "zoe")
		tx.HSet(ctx, "user:abe", "name", "Abe")
		tx.Expire(ctx, "lb", time.Hour)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	gives(t, []redis.Z{{Score: 1e10, Member: first}, {Score: 1e10, Member: second}})(client.ZRevRangeWithScores(ctx, "lb", 0, 1).Result())
	gives(t, redis.RankScore{Rank: 2, Score: 5})(client.ZRevRankWithScore(ctx, "lb", "mia").Result())
	gives(t, map[string]string{"name": "Abe"})(client.HGetAll(ctx, "user:abe").Result())
	if err := client.ZScore(ctx, "lb", "nobody").Err(); !errors.Is(err, redis.Nil) {
		t.Errorf("the score of nobody: %v", err)
	}

	err = client.Watch(ctx, func(tx *redis.Tx) error {
		gives(t, 6.0)(client.ZIncrBy(ctx, "lb", 1, "mia").Result())
		_, err := tx.TxPipelined(ctx, func(tx redis.Pipeliner) error { return tx.ZRem(ctx, "lb", "mia").Err() })
		return err
	}, "lb")
	if !errors.Is(err, redis.TxFailedErr) {
		t.Errorf("a transaction whose watched key changed: %v", err)
	}
	gives(t, int64(1))(client.ZRemRangeByRank(ctx, "lb", 0, -3).Result())

	gives(t, int64(1))(client.ZAdd(ctx, "jobs", redis.Z{Score: 0.5, Member: "a"}).Result())
	gives(t, &redis.ZWithKey{Key: "jobs", Z: redis.Z{Score: 0.5, Member: "a"}})(client.BZPopMin(ctx, 0, "jobs").Result())
}
