//go:build !unix || portable

package socket

// Direct says whether this build has the direct read loop.
const Direct = false

// A descriptor takes nothing in this build, so every write goes by the outbox.
type descriptor struct{}

func (descriptor) write([]byte) (int, error) { return 0, nil }

func (*Socket) readDirect() func(Receiver) error { return nil }
