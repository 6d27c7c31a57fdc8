package copier

import (
	"errors"
	"fmt"
	"net"
)

// checkSource fails if the source is a replica whose data may be stale or missing.
// If it is a replica and that cannot be told, the note says so.
func (c *copier) checkSource(in info) (note string, err error) {
	if in["role"] != "" {
		return "", in.checkLink()
	}
	// A user who may only read may not call INFO. Everyone may call HELLO, which
	// tells a replica from a primary, but nothing of its link.
	hello, _ := c.from.Do("HELLO", "2") // a server that is too old for it has told us nothing
	if hello.Field("role").Text != "replica" {
		return "", nil
	}
	const advice = "allow the user +info, or copy from the primary"
	if size, err := integer(c.from.Do("DBSIZE")); err == nil && size == 0 {
		return "", errors.New("the source is a replica with no keys, and refuses INFO, which would tell whether it has synced: " + advice)
	}
	return "The source is a replica, and refuses INFO. If it is cut off from its primary, the copy is stale. To have that checked, " + advice + ".", nil
}

func (in info) checkLink() error {
	if in["role"] != "slave" || in["master_link_status"] == "up" && in["master_sync_in_progress"] != "1" {
		return nil
	}
	var state string
	switch down := in["master_link_down_since_seconds"]; {
	case in["master_sync_in_progress"] == "1":
		state = "is still receiving its primary's data"
	case down == "-1":
		state = "has not reached its primary since it started"
	case down != "":
		state = "has been cut off from its primary for " + down + " seconds"
	default:
		state = "is cut off from its primary"
	}
	primary := "the primary"
	if in["master_host"] != "" {
		primary += " at " + net.JoinHostPort(in["master_host"], in["master_port"])
	}
	return fmt.Errorf("the source is a replica that %s, so its keys may be stale or missing: wait, or copy from %s; "+
		"if that is lost for good, promote the replica first", state, primary)
}
