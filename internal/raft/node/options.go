package node

import (
	"fmt"
	"log/slog"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/raft/peer"
)

// minSecret is the length of the shortest secret.
const minSecret = 16

// Options configure a Node. Start from Defaults. Package cluster documents the
// first six.
type Options struct {
	Name       string
	Peers      map[string]string
	Advertise  string
	Secret     string
	Insecure   bool
	KeepFormat bool

	FS     vfs.FS
	Logger *slog.Logger
	Listen func(network, address string) (net.Listener, error)
	Dial   peer.DialFunc
	// Timeout is the silence after which a leader steps down, and after up to
	// three of which a follower calls an election.
	Timeout time.Duration
	// CommitTimeout bounds a command's wait on a leader that has not stepped down, as
	// when the disks of the others hang, and a leader's wait on its own disk.
	CommitTimeout time.Duration
	// Tick is how often the files are looked after.
	Tick time.Duration
	checkpoint.Policy
}

// Defaults returns the options that the documentation promises.
func Defaults() Options {
	return Options{
		FS: vfs.OS{}, Logger: slog.Default(), Listen: net.Listen, Dial: new(net.Dialer).DialContext,
		Timeout: 500 * time.Millisecond, CommitTimeout: 5 * time.Second, Tick: time.Second,
		Policy: checkpoint.Defaults(),
	}
}

func invalid(format string, args ...any) error { return fault.Invalid(fmt.Sprintf(format, args...)) }

func (o *Options) check() error {
	names := map[string]string{}
	for _, name := range o.names() {
		address := o.Peers[name]
		if err := o.checkPeer(name, address); err != nil {
			return err
		}
		if other, taken := names[address]; taken {
			return invalid("the nodes %s and %s have the same address, %s", other, name, address)
		}
		names[address] = name
	}
	switch {
	case o.Peers[o.Name] == "":
		return invalid("this node, %s, is not in the list of nodes (%s)", fault.Quote(o.Name), o.list())
	case o.Secret != "" && len(o.Secret) < minSecret:
		return invalid("the cluster secret must have at least %d characters: make one with 'openssl rand -hex 32'", minSecret)
	case o.Advertise != "" && !isReachable(o.Advertise):
		return invalid("the address for clients, %s, must be a HOST:PORT that they can connect to", fault.Quote(o.Advertise))
	}
	return o.Check()
}

var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

func (o *Options) checkPeer(name, address string) error {
	switch {
	case !namePattern.MatchString(name):
		return invalid("%s cannot name a node: use up to 63 letters, digits, dots, hyphens and underscores, starting with a letter or digit", fault.Quote(name))
	case !isReachable(address):
		return invalid("the address of the node %s, %s, must be a HOST:PORT that the others can connect to", name, fault.Quote(address))
	case !isLoopback(address) && o.Secret == "" && !o.Insecure:
		return invalid("the node %s at %s is beyond loopback, so anyone who can reach it could join the group: "+
			"give every node the same --cluster-secret-file FILE, or --insecure if the network is trusted", name, address)
	}
	return nil
}

func (o *Options) names() []string { return slices.Sorted(maps.Keys(o.Peers)) }

// list writes Peers in the one way that two nodes can compare.
func (o *Options) list() string {
	pairs := o.names()
	for i, name := range pairs {
		pairs[i] += "=" + o.Peers[name]
	}
	return strings.Join(pairs, ",")
}

var hostPattern = regexp.MustCompile(`^[A-Za-z0-9._:%-]+$`)

// isReachable reports whether an address names one host and one port.
func isReachable(address string) bool {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return false
	}
	number, err := strconv.ParseUint(port, 10, 16)
	return err == nil && number > 0 && hostPattern.MatchString(host) && !net.ParseIP(host).IsUnspecified()
}

// isLoopback judges an address as it is written, since a name may come to mean
// another machine.
func isLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
