package script

import (
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/script/sandbox"
)

// compiled is a script that is ready to run. It never changes.
type compiled struct {
	source   []byte
	digest   string
	program  *sandbox.Program
	noWrites bool
}

func compile(source []byte, digest string) (*compiled, error) {
	script := &compiled{digest: digest}
	body := string(source)
	if strings.HasPrefix(body, "#!") {
		end := strings.IndexByte(body, '\n')
		if end < 0 {
			return nil, command.Error("ERR Invalid script shebang")
		}
		if err := script.readShebang(strings.Fields(body[:end])); err != nil {
			return nil, err
		}
		body = body[end:]
	}
	program, err := sandbox.Compile("user_script", body)
	if err != nil {
		return nil, command.Error("ERR Error compiling script (new function): " + err.Error())
	}
	script.source, script.program = append([]byte(nil), source...), program
	return script, nil
}

// readShebang reads a first line such as "#!lua flags=no-writes".
func (c *compiled) readShebang(words []string) error {
	if words[0] != "#!lua" {
		return command.Error("ERR Unexpected engine in script shebang: " + words[0])
	}
	for _, option := range words[1:] {
		flags, ok := strings.CutPrefix(option, "flags=")
		if !ok {
			return command.Error("ERR Unknown lua shebang option: " + option)
		}
		for flag := range strings.SplitSeq(flags, ",") {
			switch flag {
			case "no-writes":
				c.noWrites = true
			case "", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys":
			default:
				return command.Error("ERR Unexpected flag in script shebang: " + flag)
			}
		}
	}
	return nil
}
