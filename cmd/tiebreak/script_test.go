package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
)

// TestScripts runs testdata/*.txtar against the built program. Scripts have
// these commands besides testscript's:
//
//	serve [FLAG...]      starts a server, and names it in $TIEBREAK_SERVER
//	redis [FLAG...]      starts a real Redis, and names it in $REDIS
//	send ADDR WORD...    sends a command, and prints its reply
//	await FILE TEXT      waits until the file has the text
//	record FILE ARG...   starts tiebreak, with its output going to the file
//	interrupt            interrupts that, and expects it to succeed
func TestScripts(t *testing.T) {
	program := casetest.Build(t)
	if runtime.GOOS != "windows" {
		plain := strings.TrimSuffix(program, ".exe")
		if err := os.Rename(program, plain); err != nil {
			t.Fatal(err)
		}
		program = plain
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Values[scriptKey{}] = &script{TB: env.T().(testing.TB), program: program}
			env.Setenv("PATH", filepath.Dir(program)+string(filepath.ListSeparator)+env.Getenv("PATH"))
			// No script may fall back on the default address, where a real Redis may be.
			closed, err := closedAddress()
			env.Setenv("TIEBREAK_SERVER", closed)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve": scriptCommand((*script).serve), "redis": scriptCommand((*script).redis),
			"send": scriptCommand((*script).send), "await": scriptCommand((*script).await),
			"record": scriptCommand((*script).record), "interrupt": scriptCommand((*script).interrupt),
		},
	})
}

func closedAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

type scriptKey struct{}

// A script is the test that runs one file.
type script struct {
	testing.TB
	program  string
	recorded *exec.Cmd
}

func scriptCommand(run func(*script, *testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		run(ts.Value(scriptKey{}).(*script), ts, args)
	}
}

func (s *script) serve(ts *testscript.TestScript, flags []string) {
	ts.Setenv("TIEBREAK_SERVER", casetest.Serve(s, s.program, flags...).Addr())
}

func (s *script) redis(ts *testscript.TestScript, flags []string) {
	ts.Setenv("REDIS", redistest.Start(s, flags...))
}

// send logs in with $PASSWORD, if that is set. An error reply fails the script.
func (s *script) send(ts *testscript.TestScript, args []string) {
	c := casetest.Dial(s, args[0])
	if password := ts.Getenv("PASSWORD"); password != "" {
		c.Do("AUTH", password)
	}
	reply := c.Do(args[1:]...)
	if reply.Type == casetest.ErrorType {
		ts.Fatalf("%s", reply.Text)
	}
	_, err := fmt.Fprintln(ts.Stdout(), reply)
	ts.Check(err)
}

func (*script) await(ts *testscript.TestScript, args []string) {
	for deadline := time.Now().Add(time.Minute); !strings.Contains(ts.ReadFile(args[0]), args[1]); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("%s has only:\n%s", args[0], ts.ReadFile(args[0]))
		}
	}
}

func (s *script) record(ts *testscript.TestScript, args []string) {
	file, err := os.Create(ts.MkAbs(args[0]))
	ts.Check(err)
	s.recorded = exec.CommandContext(s.Context(), s.program, append(args[1:], "--server", ts.Getenv("TIEBREAK_SERVER"))...)
	s.recorded.Stdout, s.recorded.Stderr = file, file
	ts.Check(errors.Join(s.recorded.Start(), file.Close()))
}

func (s *script) interrupt(ts *testscript.TestScript, _ []string) {
	ts.Check(s.recorded.Process.Signal(os.Interrupt))
	ts.Check(s.recorded.Wait())
}
