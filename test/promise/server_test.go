package promise

import (
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/listing"
)

// requests has a request for each route, and for each parameter of a route. The
// refusal of a bad value shows that its parameter is still read.
var requests = []string{
	"/healthz", "/metrics", "/assets/page.css", "/assets/page.js", "/assets/icon.svg",
	"/", "/?db=x", "/board?key=arena", "/board?key=missing", "/board?key=arena&db=1",
	"/board?key=arena&period=1999", "/board?key=arena&view=teams", "/board?key=arena&view=x",
	"/board?key=arena&offset=x", "/board?key=arena&rows=x", "/board?key=arena&member=ann",
	"/readyz", "/?prefix=a", "/board?key=arena&group=x&value=y", "/board?key=arena&value=y", "/board?key=arena&columns=score&name=score",
	"/api/openapi.json", "/api/boards", "/api/boards?db=x", "/api/boards?prefix=a&after=a",
	"/api/board", "/api/board?key=arena", "/api/board?key=missing", "/api/board?key=arena&db=1", "/api/board?key=arena&period=1999",
	"/api/board?key=arena&view=teams", "/api/board?key=arena&view=x", "/api/board?key=arena&offset=x", "/api/board?key=arena&rows=x",
	"/api/board?key=arena&member=ann", "/api/board?key=arena&group=x&value=y", "/api/board?key=arena&value=y",
	"/api/board/live?key=arena", "/api/board/live?key=arena&rows=x",
}

// The server is the one node of a cluster, since that has every metric.
func TestReleasedServer(t *testing.T) {
	node := casetest.Serve(t, casetest.Build(t), "--http", "127.0.0.1:0", "--http-commands", "--node", "a", "--cluster", "a="+freeAddress(t))
	site := "http://" + regexp.MustCompile(`http=(\S+)`).FindStringSubmatch(node.Log())[1]
	c := casetest.Dial(t, node.Addr())
	deadline := time.Now().Add(time.Minute)
	for c.Do("LB.CREATE", "arena", "BY", "score", "DESC", "TEAMS", "1").Type == casetest.ErrorType {
		if time.Now().After(deadline) {
			t.Fatalf("the node creates no board:\n%s", node.Log())
		}
		time.Sleep(20 * time.Millisecond)
	}
	c.Do("LB.WRITE", "arena", "ann", "SET", "score", "1")

	t.Run("commands", func(t *testing.T) {
		current := listing.Listing{}
		listCommands(current, c.Do("COMMAND"))
		listKeywords(current, c.Do("COMMAND", "DOCS"))
		listing.Hold(t, "commands.txt", current)
	})
	t.Run("routes", func(t *testing.T) {
		current := listing.Listing{}
		for _, request := range requests {
			current.Add("GET "+request, send(t, http.MethodGet, site+request, "").outcome...)
		}
		for _, body := range []string{`["LB.COUNT","arena"]`, `[]`} {
			current.Add("POST /api/command "+body, send(t, http.MethodPost, site+"/api/command", body).outcome...)
		}
		listing.Hold(t, "routes.txt", current)
	})
	t.Run("metrics", func(t *testing.T) {
		if runtime.GOOS != "linux" {
			t.Skip("the listing has Linux's metrics of a process")
		}
		text, err := io.ReadAll(send(t, http.MethodGet, site+"/metrics", "").body)
		if err != nil {
			t.Fatal(err)
		}
		listing.Hold(t, "metrics.txt", listMetrics(string(text)))
	})
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close() //nolint:errcheck // nobody has connected
	return listener.Addr().String()
}

// An answer is a response whose body is still open, since that of a live view never ends.
type answer struct {
	outcome []string // the status and the media type
	body    io.Reader
}

func send(t *testing.T, method, url, body string) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })                             // it is only read
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // a bad one is empty
	return answer{[]string{fmt.Sprint(response.StatusCode), mediaType}, response.Body}
}

// listCommands lists each command's number of words and the places of its keys,
// from a reply to COMMAND.
func listCommands(l listing.Listing, commands casetest.Reply) {
	for _, command := range commands.Items {
		name, arity, keys, subcommands := command.Items[0].Text, command.Items[1].Text, command.Items[3:6], command.Items[9]
		if least, open := strings.CutPrefix(arity, "-"); open {
			arity = least + "+"
		}
		l.Add(name, arity)
		if keys[0].Text != "0" {
			l.Add(name, fmt.Sprintf("keys=%s,%s,%s", keys[0], keys[1], keys[2]))
		}
		listCommands(l, subcommands)
	}
}

// listKeywords lists the keywords of each command, from a reply to COMMAND DOCS.
func listKeywords(l listing.Listing, docs casetest.Reply) {
	for pair := range slices.Chunk(docs.Items, 2) {
		l.Add(pair[0].Text, keywords(field(pair[1], "arguments"))...)
		listKeywords(l, field(pair[1], "subcommands"))
	}
}

func keywords(arguments casetest.Reply) (words []string) {
	for _, argument := range arguments.Items {
		words = append(words, strings.Fields(field(argument, "token").Text)...)
		words = append(words, keywords(field(argument, "arguments"))...)
	}
	return words
}

func field(pairs casetest.Reply, name string) casetest.Reply {
	for pair := range slices.Chunk(pairs.Items, 2) {
		if pair[0].Text == name {
			return pair[1]
		}
	}
	return casetest.Nil
}

var labelName = regexp.MustCompile(`[{,](\w+=)"`)

// listMetrics lists each metric's type and labels, from the text of /metrics.
func listMetrics(text string) listing.Listing {
	l := listing.Listing{}
	name := ""
	for line := range strings.Lines(text) {
		if declaration, ok := strings.CutPrefix(line, "# TYPE "); ok {
			words := strings.Fields(declaration)
			name = words[0]
			l.Add(name, words[1])
		}
		for _, label := range labelName.FindAllStringSubmatch(line, -1) {
			l.Add(name, label[1])
		}
	}
	return l
}
