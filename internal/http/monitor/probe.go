package monitor

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

// probe answers with the outcome of a check. Anyone may ask, so a check's error
// must name no file or address.
func probe(db *core.DB, check func(*core.DB) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if err := check(db); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok") // A client that has gone needs no answer.
	})
}

// checkHealth fails once the disk has.
func checkHealth(db *core.DB) error {
	if files, ok := db.Log().(core.DiskLog); ok && files.Status().WriteErr != nil {
		return errors.New("read-only: the log cannot be written")
	}
	return nil
}

// checkReady fails while clients should be sent elsewhere. A single server is
// ready as long as it is healthy, because it answers only once its data is loaded.
func checkReady(db *core.DB) error {
	if err := checkHealth(db); err != nil {
		return err
	}
	if node, ok := db.Log().(core.ClusterLog); ok {
		return new(node.Cluster()).CheckReady()
	}
	return nil
}
