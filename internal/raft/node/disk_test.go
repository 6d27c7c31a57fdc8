package node

import (
	"context"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
)

// useFaultyDisk has the node start on a disk whose calls the test can make fail.
func (n *testNode) useFaultyDisk() *crashfs.FS {
	disk, err := crashfs.New(n.path)
	must(n.cluster, err)
	n.options.FS = disk
	return disk
}

// hang holds up the calls on files whose names end in suffix, until release is called.
func (cl *testCluster) hang(disk *crashfs.FS, suffix string) (release func()) {
	ctx, release := context.WithCancel(cl.Context())
	disk.Before(func(call crashfs.Call) error {
		if strings.HasSuffix(call.Name, suffix) {
			<-ctx.Done()
		}
		return nil
	})
	return release
}
