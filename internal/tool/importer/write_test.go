package importer_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/tool/importer"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
)

func TestARefusedRowStopsTheImportAndIsAccountedFor(t *testing.T) {
	const total = 50000
	f := newFixture(t, "BY score DESC")
	f.expect("LB.WRITE b 100 SET score 9223372036854775807", "1")
	im := importer.Import{Mode: importer.Add}
	if err := f.check(&im, tied(total)); err != nil {
		t.Fatal(err)
	}
	result, err := im.Write(t.Context())
	rows := result.Rows
	want := fmt.Sprintf("after %d rows, and the last line written was %d\nline 100 was refused: ERR", rows, rows+2)
	if err == nil || !strings.Contains(err.Error(), want) || rows >= total-1 {
		t.Fatalf("got %d rows, %v", rows, err)
	}
	f.expect("LB.COUNT b", strconv.Itoa(rows+1))
}

// breakAfter relays one connection to addr, and cuts it after n bytes of replies.
func breakAfter(t *testing.T, addr string, n int64) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	back, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = back.Close() })
	go func() {
		if front, err := listener.Accept(); err == nil {
			go func() {
				_, _ = io.CopyN(front, back, n)
				_ = front.(*net.TCPConn).CloseWrite()
			}()
			_, _ = io.Copy(back, front)
			_ = front.Close()
		}
	}()
	return listener.Addr().String()
}

func TestALostConnectionSaysWhichLinesAreInDoubt(t *testing.T) {
	f := newFixture(t, "BY score DESC")
	im := importer.Import{Mode: importer.Add}
	err := f.check(&im, tied(50000))
	if err != nil {
		t.Fatal(err)
	}
	im.Server, err = remote.Parse(breakAfter(t, f.addr, int64(len("+PONG\r\n:1\r\n:2\r\n:3\r\n:4"))), "")
	if err != nil {
		t.Fatal(err)
	}
	result, err := im.Write(t.Context())
	rows := result.Rows
	doubt := regexp.MustCompile(`last line written was 4\nlines 5 to (\d+) got no reply`).FindStringSubmatch(fmt.Sprint(err))
	if rows != 3 || doubt == nil {
		t.Fatalf("got %d rows, %v", rows, err)
	}
	last, _ := strconv.Atoi(doubt[1])
	f.expect(fmt.Sprint("LB.RANK b ", last+1), "null")
	f.expect("LB.TOP b 1", `[[1,"2","1"]]`) // nothing was added twice
}

func TestAnImportThatIsCancelledWritesNoMore(t *testing.T) {
	f := newFixture(t, "BY score DESC")
	var im importer.Import
	if err := f.check(&im, tied(10)); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result, err := im.Write(ctx); result.Rows != 0 || err == nil {
		t.Errorf("got %d rows, %v", result.Rows, err)
	}
	f.expect("LB.COUNT b", "0")
}
