package copier

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
)

func types(conn *remote.Conn, names []string) ([]string, error) {
	commands := make([][]string, len(names))
	for i, name := range names {
		commands[i] = []string{"TYPE", name}
	}
	replies, err := doAll(conn, commands)
	return replies.Texts(), err
}

// doAll runs commands in a pipeline, and fails if any is refused.
func doAll(conn *remote.Conn, commands [][]string) (remote.Reply, error) {
	replies, err := conn.Pipeline(commands...)
	all := remote.Reply{Items: replies}
	return all, cmp.Or(err, all.Err())
}

// integer returns the number in the result of a command.
func integer(reply remote.Reply, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(reply.Text, 10, 64)
}

func reading(err error) error {
	advice := ""
	switch {
	case remote.IsRefusal(err, "NOPERM"):
		advice = "; the user in --from needs +@read and every key that is copied: allow those, or leave keys out with --match"
	case remote.IsRefusal(err, "MOVED"):
		advice = "; the source is a node of a Redis Cluster that does not serve this key, as a replica does not: copy from each of the cluster's primaries"
	case remote.IsRefusal(err, "ASK"):
		advice = "; the source's Redis Cluster is moving keys between its nodes: copy again when that has ended"
	}
	return fmt.Errorf("reading from the source: %w%s", err, advice)
}

func writing(err error) error {
	switch {
	case err == nil:
		return nil
	case remote.IsRefusal(err, "NOPERM"):
		return fmt.Errorf("writing to the destination: %w; the user in --server must be allowed to write the copied keys and tiebreak-copy:*", err)
	}
	return fmt.Errorf("writing to the destination: %w", err)
}
