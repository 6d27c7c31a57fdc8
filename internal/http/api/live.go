package api

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/http/access"
)

const (
	maxLiveRows = 100
	// leastGap is the least time between two events for one viewer.
	leastGap = 500 * time.Millisecond
	// sendBuffer is what the kernel may hold for a viewer. Left alone it would take
	// megabytes of old events from one that has stopped reading.
	sendBuffer = 32 << 10
)

// sendTimeout is how long a viewer may leave an event untaken before it is dropped.
// Tests shorten it.
var sendTimeout = 5 * time.Second

// comment is ignored by a reader of server-sent events.
var comment = []byte(":\n\n")

type connKey struct{}

// ConnContext is for the field of that name in an [http.Server]. It lets a live view
// bound what its connection holds.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	return context.WithValue(ctx, connKey{}, conn)
}

func (a *api) followBoard(w http.ResponseWriter, r *http.Request) error {
	at, err := viewOf(r, maxLiveRows)
	if err != nil {
		return err
	}
	f, err := a.feeds.join(at)
	if err != nil {
		return err
	}
	defer a.feeds.leave(f)
	// The first event must show all that was written before the request.
	if err := f.read(); err != nil {
		return err
	}
	if conn, ok := r.Context().Value(connKey{}).(*net.TCPConn); ok {
		_ = conn.SetWriteBuffer(sendBuffer) // It fails only if the viewer has gone.
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // for nginx
	// Without chunks, net/http sends an event of any size in one write.
	w.Header().Set("Transfer-Encoding", "identity")
	if r.Method != http.MethodHead {
		stream(w, r, f)
	}
	return nil
}

// stream sends a feed's events until the viewer goes, stops reading, or loses the
// right to see them.
func stream(w http.ResponseWriter, r *http.Request, f *feed) {
	visitor, control := access.VisitorOf(r), http.NewResponseController(w)
	send := func(text []byte) error {
		if err := control.SetWriteDeadline(time.Now().Add(sendTimeout)); err != nil {
			return err
		}
		_, err := w.Write(text)
		return cmp.Or(err, control.Flush())
	}
	var last []byte
	var sent time.Time
	for {
		wake, latest := *f.wake.Load(), f.event.Load().text
		err := cmp.Or(visitor.Renew(), visitor.CheckBoard(f.at.Key))
		switch {
		case err != nil:
			_ = send(errorEvent(err)) // The stream ends either way.
			return
		case !bytes.Equal(latest, last):
			err = send(latest)
			last, sent = latest, time.Now()
		case time.Since(sent) > wakeEvery/2:
			err = send(comment)
		}
		if err != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-wake:
			time.Sleep(leastGap - time.Since(sent))
		}
	}
}
