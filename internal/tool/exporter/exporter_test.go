package exporter

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/internal/tool/importer"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/internal/tool/sheet"
	"github.com/tiebreakdb/tiebreak/server"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, addr string) (*remote.Server, *remote.Conn) {
	t.Helper()
	server, err := remote.Parse(addr, "")
	must(t, err)
	conn, err := server.Dial(t.Context())
	must(t, err)
	t.Cleanup(conn.Close)
	return server, conn
}

// awkward returns a short text of the pieces that files and spreadsheets mistake.
func awkward(random *rand.Rand) string {
	pieces := []string{"'", `"`, "=", "-", "+", "@", " ", "\t", "\n", "\r", ",", ";", "\\", "\xff", "\x00", "\ufeff", "张", "007", "{"}
	var text string
	for range random.IntN(4) {
		text += pieces[random.IntN(len(pieces))]
	}
	return text
}

func TestImportReadsBackTheSameValuesAndOrder(t *testing.T) {
	const definition = "BY rank DESC BY Member ASC FIELD Member DECIMAL 3 FIELD member TEXT FIELD Rank FLOAT"
	s := servertest.Start(t, server.Options{})
	c := s.Dial()
	must(t, c.Do(strings.Fields("LB.CREATE original "+definition)...).Err())
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	for range 3000 {
		write := []string{"LB.WRITE", "original", awkward(random)}
		for _, set := range [][2]string{
			{"rank", pick("-9223372036854775807", "0", "1000")},
			{"Member", pick("-1.234", "1", "0.001")},
			{"member", awkward(random)},
			{"Rank", pick("-1.5e-7", "5e18", "1.234", "0.1")},
		} {
			if random.IntN(3) > 0 {
				write = append(write, "SET", set[0], set[1])
			}
		}
		if len(write) > 3 && write[2] != "" {
			must(t, c.Do(write...).Err())
		}
	}
	want := c.Do("LB.TOP", "original", "-1").Items

	server, conn := connect(t, s.Addr)
	for _, format := range []sheet.Format{sheet.CSV, sheet.JSONLines} {
		key := string(format)
		must(t, c.Do(strings.Fields("LB.CREATE "+key+" "+definition)...).Err())
		file, err := os.Create(filepath.Join(t.TempDir(), key))
		must(t, err)
		must(t, Export(conn, remote.View{Key: "original"}, format, file))
		_, err = file.Seek(0, io.SeekStart)
		must(t, err)
		im := importer.Import{Server: server, Key: key, Member: "member", Messages: io.Discard}
		must(t, im.Check(t.Context(), file))
		_, err = im.Write(t.Context())
		must(t, errors.Join(err, file.Close()))

		got := c.Do("LB.TOP", key, "-1").Items
		if len(got) != len(want) || len(want) < 500 {
			t.Fatalf("%s: got %d rows of %d", format, len(got), len(want))
		}
		for i := range want {
			if got[i].Raw != want[i].Raw {
				t.Fatalf("%s: got %q, want %q", format, got[i].Raw, want[i].Raw)
			}
		}
	}
}

// A meddler runs a function when the first rows arrive.
type meddler struct {
	bytes.Buffer
	meddle func()
}

func (m *meddler) Write(p []byte) (int, error) {
	if m.Len() == 0 {
		m.meddle()
	}
	return m.Buffer.Write(p)
}

// fill makes a board whose export is too large for the buffers of a connection.
func fill(t *testing.T, c *servertest.Client) (export string) {
	t.Helper()
	const rows = 3000
	note := strings.Repeat("n", 10000)
	must(t, c.Do("LB.CREATE", "b", "BY", "score", "ASC", "FIELD", "note", "TEXT").Err())
	var want strings.Builder
	want.WriteString("rank,member,score,note\n")
	for i := 1; i <= rows; i++ {
		must(t, c.Do("LB.WRITE", "b", fmt.Sprint("m", i), "SET", "score", fmt.Sprint(i), "SET", "note", note).Err())
		fmt.Fprintf(&want, "%d,m%[1]d,%[1]d,%s\n", i, note)
	}
	return want.String()
}

func TestWritesGoOnDuringAnExportAndAreNotInIt(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	c := s.Dial()
	want := fill(t, c)
	_, conn := connect(t, s.Addr)
	out := meddler{meddle: func() {
		for _, command := range []string{
			"LB.WRITE b m3000 SET score 0 SET note moved", "LB.WRITE b m1 SET score 9999", "LB.DEL b m2999",
			"LB.HIDE b m2998", "LB.ERASE m2997", "LB.WRITE b late SET score 2900", "DEL b",
		} {
			must(t, c.Do(strings.Fields(command)...).Err())
		}
	}}
	must(t, Export(conn, remote.View{Key: "b"}, sheet.CSV, &out))
	if out.String() != want {
		t.Errorf("the export has %d bytes, and differs from the board of %d as it stood", out.Len(), len(want))
	}
}

func TestAnExportThatBreaksOffSaysSo(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	fill(t, s.Dial())
	_, conn := connect(t, s.Addr)
	err := Export(conn, remote.View{Key: "b"}, sheet.CSV, &meddler{meddle: conn.Close})
	if err == nil || !strings.Contains(err.Error(), "incomplete") || !strings.Contains(err.Error(), "of 3000 rows") {
		t.Errorf("got %v", err)
	}
}
