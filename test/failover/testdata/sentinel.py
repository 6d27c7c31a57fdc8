"""Adds a point for each line of input, through redis-py's Sentinel client."""
import sys
import time

import redis

nodes = [(host, int(port)) for host, port in (address.split(":") for address in sys.argv[1:])]
sentinel = redis.Sentinel(nodes)
leader = sentinel.master_for("tiebreak")
follower = sentinel.slave_for("tiebreak")


def retry(client, *command):
    while True:
        try:
            return client.execute_command(*command)
        except redis.RedisError as error:
            print(repr(error), file=sys.stderr)
            time.sleep(0.1)


retry(leader, "LB.CREATE", "arena", "BY", "score", "DESC")
for token in sys.stdin:
    retry(leader, "LB.WRITE", "arena", "ann", "ADD", "score", 1, "ID", token.strip())
    score = retry(leader, "ZSCORE", "arena", "ann")
    while retry(follower, "ZSCORE", "arena", "ann") != score:
        time.sleep(0.01)
    print(int(score), flush=True)
