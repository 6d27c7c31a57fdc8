package copier

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
)

// An info holds the fields of a reply to INFO.
type info map[string]string

// readInfo returns no fields if INFO is refused, as a hosted Redis may do.
func readInfo(conn *remote.Conn) info {
	reply, _ := conn.Do("INFO") // the next command finds a broken connection
	fields := info{}
	for line := range strings.Lines(reply.Text) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			fields[name] = value
		}
	}
	return fields
}

var (
	databaseField = regexp.MustCompile(`^db\d+$`)
	// expiringFields matches a database's field, from Redis or Valkey, if it
	// counts hashes whose fields have times to live.
	expiringFields = regexp.MustCompile(`(?:subexpiry|keys_with_volatile_items)=[1-9]`)
)

// outOfReach tells of what the source's INFO shows, and a scan of one database
// does not meet.
func (in info) outOfReach(database int) (notes []string) {
	own := "db" + strconv.Itoa(database)
	if expiringFields.MatchString(in[own]) {
		notes = append(notes, "The source has hashes whose fields expire one by one (HEXPIRE). Copies of such fields do not expire.")
	}
	for _, name := range slices.Sorted(maps.Keys(in)) {
		if databaseField.MatchString(name) && name != own {
			notes = append(notes, fmt.Sprintf("Database %s of the source has keys too: to copy them, end --from with /%[1]s.", name[len("db"):]))
		}
	}
	if in["cluster_enabled"] == "1" {
		notes = append(notes, "The source is one node of a Redis Cluster: copy from each of its primaries.")
	}
	return notes
}
