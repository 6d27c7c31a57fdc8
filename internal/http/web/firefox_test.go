package web_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A firefox is a tab of headless Firefox, driven by its own protocol, Marionette:
// each message is a length, a colon and JSON.
type firefox struct {
	t    *testing.T
	conn net.Conn
	in   *bufio.Reader
}

// firefoxSettings let the system choose the port, and keep Firefox off the network.
const firefoxSettings = `
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("app.normandy.enabled", false);
user_pref("browser.region.update.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("extensions.update.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
`

func startFirefox(t *testing.T) driver {
	t.Helper()
	program, profile := findProgram(t, "firefox-esr", "firefox"), t.TempDir()
	must(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o600))
	cmd := exec.Command(program, "--headless", "--marionette", "--no-remote", "--profile", profile)
	cmd.Env = append(os.Environ(), "HOME="+profile)
	cmd.Stdout, cmd.WaitDelay = io.Discard, 10*time.Second // Wait then waits for its children, which write to the profile.
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})

	deadline := time.Now().Add(3 * time.Minute)
	var port []byte
	for len(port) == 0 {
		if time.Now().After(deadline) {
			t.Fatal("Firefox has opened no port")
		}
		time.Sleep(50 * time.Millisecond)
		port, _ = os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
	}
	conn, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	must(t, conn.SetDeadline(deadline))
	f := &firefox{t, conn, bufio.NewReader(conn)}
	f.receive() // the greeting
	f.do("NewSession", parameters{})
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type parameters map[string]string

func (f *firefox) receive() []byte {
	var length int
	_, err := fmt.Fscanf(f.in, "%d:", &length)
	must(f.t, err)
	message := make([]byte, length)
	_, err = io.ReadFull(f.in, message)
	must(f.t, err)
	return message
}

// call runs a WebDriver command, and returns the JSON of its value.
func (f *firefox) call(command string, p parameters) (json.RawMessage, error) {
	encoded, err := json.Marshal(p)
	must(f.t, err)
	request := fmt.Sprintf(`[0,1,"WebDriver:%s",%s]`, command, encoded)
	_, err = fmt.Fprintf(f.conn, "%d:%s", len(request), request)
	must(f.t, err)
	var reply [4]json.RawMessage // type, number, error, result
	must(f.t, json.Unmarshal(f.receive(), &reply))
	if string(reply[2]) != "null" {
		return nil, fmt.Errorf("%s: %s", command, reply[2])
	}
	var result struct{ Value json.RawMessage }
	err = json.Unmarshal(reply[3], &result)
	return result.Value, err
}

func (f *firefox) do(command string, p parameters) json.RawMessage {
	f.t.Helper()
	value, err := f.call(command, p)
	must(f.t, err)
	return value
}

func (f *firefox) element(selector string) (id string) {
	var reference map[string]string
	must(f.t, json.Unmarshal(f.do("FindElement", parameters{"using": "css selector", "value": selector}), &reference))
	return reference["element-6066-11e4-a52e-4f735466cecf"] // The key is WebDriver's constant.
}

func (f *firefox) open(address string)   { f.do("Navigate", parameters{"url": address}) }
func (f *firefox) click(selector string) { f.do("ElementClick", parameters{"id": f.element(selector)}) }

func (f *firefox) pressDown(selector string) {
	f.do("ElementSendKeys", parameters{"id": f.element(selector), "text": "\ue015"})
}

func (f *firefox) evaluate(expression string) (text string, err error) {
	value, err := f.call("ExecuteScript", parameters{"script": "return " + expression})
	if err == nil {
		err = json.Unmarshal(value, &text)
	}
	return text, err
}
