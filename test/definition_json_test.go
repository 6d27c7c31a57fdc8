package test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// Whatever LB.CREATE can say, a Definition can say, also after it has been JSON.
func TestDefinitionsOfCasesSurviveJSON(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	c, boards := s.Dial(), 0
	for _, path := range slices.Concat(glob(t, "testdata/*/*.txt"), manual(t)) {
		for _, words := range casetest.Load(t, path).Commands() {
			if len(words) < 3 || !slices.Contains([]string{"LB.CREATE", "LB.ALTER"}, strings.ToUpper(words[0])) {
				continue
			}
			c.Do("DEL", "b")
			if c.Do(append([]string{"LB.CREATE", "b"}, words[2:]...)...).Err() != nil {
				continue
			}
			boards++
			if err := createAgainFromJSON(s.DB, "b"); err != nil {
				t.Errorf("%s: %s: %v", path, casetest.Join(words), err)
			}
		}
	}
	if boards < 200 {
		t.Errorf("only %d boards were created", boards)
	}
}

// createAgainFromJSON fails unless the definition that it reads back is the board's.
func createAgainFromJSON(db *engine.DB, key string) error {
	info, err := db.Board(key).Info()
	if err != nil {
		return err
	}
	if info.Definition.Remember > math.MaxInt64-time.Second {
		return nil // The board's may be longer than a time.Duration.
	}
	text, err := json.Marshal(info.Definition)
	if err != nil {
		return err
	}
	var read engine.Definition
	if err := json.Unmarshal(text, &read); err != nil {
		return err
	}
	_, err = db.CreateBoard(key, read)
	return err
}
