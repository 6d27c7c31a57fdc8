package node

import (
	"net"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/raft/peer"
)

func raftService(disk string) string { return "raft-" + disk }

// streams is a Port as Raft's transport uses it.
type streams struct {
	net.Listener
	port *peer.Port
	self address
}

type address raft.ServerAddress

func (address) Network() string  { return "tcp" }
func (a address) String() string { return string(a) }

func (s streams) Addr() net.Addr { return s.self }

func (s streams) Dial(to raft.ServerAddress, _ time.Duration) (net.Conn, error) {
	i := identify(raft.Server{Address: to})
	conn, err := s.port.Dial(i.address, raftService(i.disk), askTimeout)
	if err != nil {
		return nil, err
	}
	return &progressConn{Conn: conn}, nil
}

// A progressConn times out when it makes no progress. One timeout for a whole
// message, as Raft has, would fail a large entry on a slow link at every try.
type progressConn struct {
	net.Conn
	sent int64 // bytes, since the last answer
}

const (
	stallTimeout = 10 * time.Second
	pieceSize    = 256 << 10
)

func (c *progressConn) Write(p []byte) (written int, err error) {
	for piece := range slices.Chunk(p, pieceSize) {
		if err := c.SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
			return written, err
		}
		n, err := c.Conn.Write(piece)
		written += n
		if err != nil {
			return written, err
		}
		c.sent += int64(n)
	}
	return written, nil
}

// Read gives the other side a second to store, or to load, each piece.
func (c *progressConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(stallTimeout + time.Duration(c.sent/pieceSize)*time.Second)); err != nil {
		return 0, err
	}
	c.sent = 0
	return c.Conn.Read(p)
}
