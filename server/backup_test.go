package server_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/backup"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

func TestBackupIsOfOneInstant(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	reader, writer := s.Dial(), s.Dial()
	const keys = 5
	setAll := func(letter string) {
		for i := range keys {
			writer.Do("SET", fmt.Sprint(i), strings.Repeat(letter, 700_000))
		}
	}
	setAll("x")
	reader.Do("LB.BACKUP", "START")
	reader.Do("LB.BACKUP", "READ") // this one is given up

	setAll("a")
	reader.Do("LB.BACKUP", "START")
	var file bytes.Buffer
	for {
		setAll("b")
		piece := reader.Do("LB.BACKUP", "READ")
		if piece.Err() != nil || len(piece.Text) > 2<<20 {
			t.Fatalf("got %d bytes, %v", len(piece.Text), piece.Err())
		}
		if piece.Null {
			break
		}
		file.WriteString(piece.Text)
	}
	if err := reader.Do("LB.BACKUP", "READ").Err(); err == nil || !strings.Contains(err.Error(), "LB.BACKUP START") {
		t.Errorf("after the end: got %v", err)
	}

	stream, err := backup.NewReader(&file)
	if err != nil {
		t.Fatal(err)
	}
	db := engine.New()
	t.Cleanup(func() { _ = db.Close() })
	if err := (*core.DB)(db).Restore(stream); err != nil {
		t.Fatal(err)
	}
	restored := servertest.Serve(t, db, server.Options{}).Dial()
	for i := range keys {
		if got := restored.Do("GET", fmt.Sprint(i)).Text; got != strings.Repeat("a", 700_000) {
			t.Errorf("key %d holds %.10q", i, got)
		}
	}
}
