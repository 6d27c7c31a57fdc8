//go:build !linux

package socket

import "net"

// unsent cannot tell on this system how many bytes the kernel holds for the client.
func unsent(net.Conn) int64 { return 0 }
