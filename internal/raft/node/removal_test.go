package node

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/http/access"
	"github.com/tiebreakdb/tiebreak/internal/http/monitor"
)

func (n *testNode) get(path string) *httptest.ResponseRecorder {
	page := httptest.NewRecorder()
	guard, none := access.Guard{Users: acl.OneUser("")}, http.NotFoundHandler()
	monitor.Handler(monitor.Options{DB: n.db, Server: n.server, Guard: guard, API: none, Page: none}).
		ServeHTTP(page, httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil))
	return page
}

// awaitReadyz waits for a status and a text.
func (n *testNode) awaitReadyz(want string) {
	n.cluster.Helper()
	n.cluster.eventually(func() error {
		page := n.get("/readyz")
		if got := fmt.Sprint(page.Code, " ", page.Body); got != want+"\n" {
			return fmt.Errorf("/readyz of %s gives %q, want %q", n.name, got, want)
		}
		return nil
	})
}

func TestNodeIsReadyWhileItIsAMemberThatHearsALeader(t *testing.T) {
	cl, a, b, c := formed(t)
	cl.isolate(b)
	cutOff := time.Now()
	d := cl.add("d")
	d.start()
	d.awaitReadyz("503 loading")
	a.dial().do("LB.CLUSTER ADD d " + cl.peers["d"])
	d.awaitReadyz("200 ok")

	b.awaitReadyz("503 no leader has been heard")
	if silence := time.Since(cutOff); silence < 4*time.Second {
		t.Errorf("b was not ready after only %v", silence)
	}
	if got := b.get("/healthz").Code; got != http.StatusOK {
		t.Errorf("/healthz gives %d", got)
	}
	a.awaitReadyz("200 ok")
	c.awaitReadyz("200 ok")
	cl.heal()
	b.awaitReadyz("200 ok")
}

func TestNodeThatLearnsOfItsRemovalRefusesReads(t *testing.T) {
	remove := func(n *testNode) { n.cluster.nodes[1].dial().do("LB.CLUSTER REMOVE " + n.name) }
	for name, removed := range map[string]func(cl *testCluster, a, c *testNode) *testNode{
		"running": func(_ *testCluster, _, c *testNode) *testNode {
			remove(c)
			return c
		},
		"cut off meanwhile": func(cl *testCluster, a, c *testNode) *testNode {
			cl.isolate(c)
			remove(c)
			cl.nodes[1].elect()
			a.crash() // so that c never gets the entry that removed it
			a.start()
			cl.heal()
			return c
		},
		"down meanwhile": func(cl *testCluster, _, c *testNode) *testNode {
			c.stop()
			remove(c)
			cl.nodes[1].elect()
			c.start()
			return c
		},
		"the leader, with no successor yet": func(_ *testCluster, a, _ *testNode) *testNode {
			remove(a)
			a.awaitStepDown()
			return a
		},
	} {
		t.Run(name, func(t *testing.T) {
			cl, a, b, c := formed(t)
			n := removed(cl, a, c)
			n.awaitReadyz("503 removed from its cluster")
			n.dial().expect("GET k", "error: TRYAGAIN", "was removed from its cluster")
			b.dial().expect("GET k", "=null")
		})
	}
}
