package socket

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// wrapped hides the type of a connection, as TLS does.
type wrapped struct{ net.Conn }

var loops = map[string]func(net.Conn) net.Conn{
	"direct":   func(conn net.Conn) net.Conn { return conn },
	"portable": func(conn net.Conn) net.Conn { return wrapped{conn} },
}

// An echo sends back what it receives.
type echo struct {
	*Socket
	buffer [8 << 10]byte
	onIdle func()
}

func (e *echo) Buffer() []byte { return e.buffer[:] }

func (e *echo) Received(n int) error {
	if n == 0 && e.onIdle != nil {
		e.onIdle()
	}
	return e.Send(e.buffer[:n])
}

// start runs e until its client is done, and then reports why it ended.
func (e *echo) start() <-chan error {
	ended := make(chan error, 1)
	go func() {
		err := e.Run(e)
		_ = e.Close()
		ended <- err
	}()
	return ended
}

func connect(tb testing.TB, wrap func(net.Conn) net.Conn) (*net.TCPConn, *echo) {
	tb.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(tb, err)
	defer func() { _ = listener.Close() }()
	client, err := net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr))
	must(tb, err)
	tb.Cleanup(func() { _ = client.Close() })
	must(tb, client.SetDeadline(time.Now().Add(time.Minute)))
	conn, err := listener.Accept()
	must(tb, err)
	return client, &echo{Socket: New(wrap(conn), new(atomic.Int64))}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func eachLoop(t *testing.T, test func(*testing.T, *net.TCPConn, *echo)) {
	for name, wrap := range loops {
		t.Run(name, func(t *testing.T) {
			client, e := connect(t, wrap)
			test(t, client, e)
		})
	}
}

// moreThanTheKernelHolds returns bytes that cannot all wait in a socket's buffers.
func moreThanTheKernelHolds() []byte {
	data := make([]byte, 24<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestClientMaySendAllBeforeItReads(t *testing.T) {
	sent := moreThanTheKernelHolds()
	eachLoop(t, func(t *testing.T, client *net.TCPConn, e *echo) {
		ended := e.start()
		_, err := client.Write(sent)
		must(t, errors.Join(err, client.CloseWrite()))
		got, err := io.ReadAll(client)
		if err != nil || !bytes.Equal(got, sent) {
			t.Errorf("got %d bytes back, %v; want the same %d", len(got), err, len(sent))
		}
		if err := <-ended; !errors.Is(err, io.EOF) || e.Unread() != 0 {
			t.Errorf("ended with %v and %d bytes unread", err, e.Unread())
		}
	})
}

// Both are there before the loop starts, so the poller has one event for them.
func TestEndOfFileThatComesWithData(t *testing.T) {
	eachLoop(t, func(t *testing.T, client *net.TCPConn, e *echo) {
		_, err := client.Write([]byte("last words"))
		must(t, errors.Join(err, client.CloseWrite()))
		time.Sleep(10 * time.Millisecond) // Let the poller take the event.
		e.start()
		if got, err := io.ReadAll(client); string(got) != "last words" || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestNoWakeIsLost(t *testing.T) {
	eachLoop(t, func(t *testing.T, client *net.TCPConn, e *echo) {
		letters := make(chan byte, 1)
		e.onIdle = func() {
			select {
			case letter := <-letters:
				_ = e.Send([]byte{letter})
			default:
			}
		}
		e.start()
		for i := range 2000 {
			letters <- byte(i)
			e.Wake()
			var got [1]byte
			if _, err := client.Read(got[:]); err != nil || got[0] != byte(i) {
				t.Fatalf("wake %d: got %v, %v", i, got, err)
			}
		}
	})
}

func TestAbortDropsWhatTheClientDoesNotRead(t *testing.T) {
	sent := moreThanTheKernelHolds()
	eachLoop(t, func(t *testing.T, client *net.TCPConn, e *echo) {
		must(t, e.Send(sent))
		ended := e.start()
		e.Abort()
		<-ended
		if n, _ := io.Copy(io.Discard, client); n >= int64(len(sent)) || !e.Aborted() {
			t.Errorf("the client got %d bytes of %d", n, len(sent))
		}
	})
}

// A repeater is a Stream of the same bytes, several times.
type repeater struct {
	piece    []byte
	times    int
	releases atomic.Int32
}

func (r *repeater) Send(w io.Writer) (err error) {
	for i := 0; i < r.times && err == nil; i++ {
		_, err = w.Write(r.piece)
	}
	return err
}

func (r *repeater) Release() { r.releases.Add(1) }

func TestStreamKeepsItsPlaceAndWaitsForTheClient(t *testing.T) {
	piece := bytes.Repeat([]byte("s"), 100_000)
	eachLoop(t, func(t *testing.T, client *net.TCPConn, e *echo) {
		stream := &repeater{piece: piece, times: 240}
		must(t, e.Send([]byte("<")))
		e.SendStream(stream)
		ended := e.start()
		_, err := client.Write([]byte(">"))
		must(t, errors.Join(err, client.CloseWrite()))
		if e.Unread() > len(piece)+2 || !e.Streaming() {
			t.Errorf("%d bytes are queued for a client that has read nothing", e.Unread())
		}
		got, err := io.ReadAll(client)
		if want := "<" + strings.Repeat(string(piece), stream.times) + ">"; err != nil || string(got) != want {
			t.Errorf("got %d bytes, %v; want %d", len(got), err, len(want))
		}
		<-ended
		if stream.releases.Load() != 1 || e.Streaming() {
			t.Errorf("the stream was released %d times", stream.releases.Load())
		}
	})
}

func TestAbortReleasesEveryStream(t *testing.T) {
	eachLoop(t, func(t *testing.T, _ *net.TCPConn, e *echo) {
		streams := []*repeater{{piece: make([]byte, 1<<20), times: 1000}, {}}
		for _, stream := range streams {
			e.SendStream(stream)
			must(t, e.Send([]byte("between")))
		}
		ended := e.start()
		e.Abort()
		<-ended
		if a, b := streams[0].releases.Load(), streams[1].releases.Load(); a != 1 || b != 1 || e.outbox.total.Load() != 0 {
			t.Errorf("the streams were released %d and %d times, and %d bytes are counted", a, b, e.outbox.total.Load())
		}
	})
}

// BenchmarkRoundTrip sends one command at a time on many connections.
func BenchmarkRoundTrip(b *testing.B) {
	for name, wrap := range loops {
		b.Run(name, func(b *testing.B) {
			clients := make([]*net.TCPConn, 50)
			for i := range clients {
				var e *echo
				clients[i], e = connect(b, wrap)
				e.start()
			}
			message := make([]byte, 64)
			for b.Loop() {
				for _, client := range clients {
					_, err := client.Write(message)
					must(b, err)
				}
				for _, client := range clients {
					_, err := io.ReadFull(client, message)
					must(b, err)
				}
			}
		})
	}
}
