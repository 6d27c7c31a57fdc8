package node

import (
	"strings"

	"github.com/hashicorp/raft"
)

// An identity is a node with one directory. Raft knows it by the id NAME/DISK,
// at the address DISK@HOST:PORT, where no other directory answers.
type identity struct {
	name    string
	disk    string // the id of its directory
	address string
}

func (i identity) id() raft.ServerID { return raft.ServerID(i.name + "/" + i.disk) }

func (i identity) server() raft.Server {
	return raft.Server{Suffrage: raft.Voter, ID: i.id(), Address: raft.ServerAddress(i.disk + "@" + i.address)}
}

func identify(s raft.Server) (i identity) {
	i.name, _, _ = strings.Cut(string(s.ID), "/")
	i.disk, i.address, _ = strings.Cut(string(s.Address), "@")
	return i
}
