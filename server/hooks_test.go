package server

import "time"

// SetMaxUnread lowers the limit on unread replies, before any client connects.
func (s *Server) SetMaxUnread(bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.maxUnread = bytes
}

// SetStallTime changes how long a client of a server with a memory limit may go without reading.
func (s *Server) SetStallTime(d time.Duration) { s.readers.stallTime.Store(int64(d)) }

// HeldByReaders returns the bytes that readers hold, apart from the pages that they pin.
func (s *Server) HeldByReaders() int64 { return s.readers.held() }
