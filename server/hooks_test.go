package server

// SetMaxUnread lowers the limit on unread replies, before any client connects.
func (s *Server) SetMaxUnread(bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.maxUnread = bytes
}
