package server

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/glob"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/memory"
)

func (s *Server) configCommands() []command.Command {
	return []command.Command{
		{Name: "config", Arity: -2, Summary: "Reads and changes settings.", Subcommands: []command.Command{
			{Name: "get", Arity: -3, Flags: command.Admin, Syntax: "pattern...", Summary: "Returns the settings whose names match.", Local: s.configGet},
			{Name: "set", Arity: -4, Flags: command.Admin | command.Private, Syntax: "<name value>...", Summary: "Changes settings until the server stops.", Local: s.configSet},
		}},
	}
}

// A setting is a number that CONFIG SET can change.
type setting struct {
	name, alias    string
	initial, least int64
	size           bool // it takes units, such as kb
}

// The indexes of the settings that have an effect.
const (
	slowlogThreshold = iota // microseconds; negative turns the slow log off
	slowlogLength
)

var settingTable = [...]setting{
	slowlogThreshold: {name: "slowlog-log-slower-than", initial: 10_000, least: -1},
	slowlogLength:    {name: "slowlog-max-len", initial: 128},

	// These choose among Redis's encodings. They are kept for the programs that
	// set them, and change nothing here.
	{name: "zset-max-listpack-entries", alias: "zset-max-ziplist-entries", initial: 128},
	{name: "zset-max-listpack-value", alias: "zset-max-ziplist-value", initial: 64, size: true},
	{name: "hash-max-listpack-entries", alias: "hash-max-ziplist-entries", initial: 512},
	{name: "hash-max-listpack-value", alias: "hash-max-ziplist-value", initial: 64, size: true},
	{name: "set-max-intset-entries", initial: 512},
	{name: "set-max-listpack-entries", initial: 128},
	{name: "set-max-listpack-value", initial: 64},
}

// settings holds the values of settingTable.
type settings [len(settingTable)]atomic.Int64

func (s *settings) init() {
	for i, setting := range settingTable {
		s[i].Store(setting.initial)
	}
}

func (s *setting) parse(arg []byte) (int64, error) {
	if s.size {
		n, err := memory.ParseSize(string(arg))
		if err != nil {
			return 0, errors.New("argument must be a memory value")
		}
		return n, nil
	}
	n, err := command.ParseInt(arg)
	if err != nil {
		return 0, errors.New("argument couldn't be parsed into an integer")
	}
	if n < s.least {
		return 0, fmt.Errorf("argument must be between %d and %d inclusive", s.least, int64(math.MaxInt64))
	}
	return n, nil
}

// fixedSettings returns what was chosen at the start, under Redis's names.
func (s *Server) fixedSettings() map[string]string {
	fixed := map[string]string{
		"databases":        strconv.Itoa(state.Spaces),
		"maxclients":       strconv.Itoa(s.options.MaxClients),
		"maxmemory":        strconv.FormatInt(s.options.MaxMemory, 10),
		"maxmemory-policy": "noeviction",
		"timeout":          "0",
		"save":             "",
		"appendonly":       "no",
	}
	if files, ok := s.diskLog(); ok {
		status := files.Status()
		fixed["appendonly"], fixed["appendfsync"], fixed["dir"] = "yes", "everysec", status.Dir
		if status.SyncAlways {
			fixed["appendfsync"] = "always"
		}
	}
	return fixed
}

func (s *Server) configGet(c *command.Context, args [][]byte) error {
	values := s.fixedSettings()
	for i, setting := range settingTable {
		values[setting.name] = strconv.FormatInt(s.settings[i].Load(), 10)
		if setting.alias != "" {
			values[setting.alias] = values[setting.name]
		}
	}
	shown := map[string]string{} // each name chosen, and how to spell it
	for _, arg := range args[2:] {
		pattern, err := glob.Compile(bytes.ToLower(arg))
		if err != nil {
			return err
		}
		for name := range values {
			if _, done := shown[name]; done || !pattern.Match([]byte(name)) {
				continue
			}
			shown[name] = name
			if command.Is(arg, name) {
				shown[name] = string(arg)
			}
		}
	}
	c.Out.Map(len(shown))
	for _, name := range slices.Sorted(maps.Keys(shown)) {
		c.Out.TextField(shown[name], values[name])
	}
	return nil
}

func (s *Server) configSet(c *command.Context, args [][]byte) error {
	if len(args)%2 != 0 {
		return command.ErrSyntax
	}
	changes := map[int]int64{}
	named := map[string]bool{}
	for pair := range slices.Chunk(args[2:], 2) {
		typed := string(command.Excerpt(pair[0]))
		name := strings.ToLower(typed)
		i := slices.IndexFunc(settingTable[:], func(s setting) bool { return name == s.name || name == s.alias && name != "" })
		var err error
		switch _, fixed := s.fixedSettings()[name]; {
		case fixed:
			err = errors.New("can't set immutable config")
		case i < 0:
			return command.Error("ERR Unknown option or number of arguments for CONFIG SET - '" + typed + "'")
		case named[name]:
			err = errors.New("duplicate parameter")
		default:
			changes[i], err = settingTable[i].parse(pair[1])
		}
		if err != nil {
			return fmt.Errorf("CONFIG SET failed (possibly related to argument '%s') - %w", typed, err)
		}
		named[name] = true
	}
	for i, value := range changes {
		s.settings[i].Store(value)
	}
	c.Out.OK()
	return nil
}
