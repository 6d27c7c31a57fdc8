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
}

// The server is the one node of a cluster, since that has every metric.
func TestReleasedServer(t *testing.T) {
	node := casetest.Serve(t, casetest.Build(t), "--http", "127.0.0.1:0", "--node", "a", "--cluster", "a="+freeAddress(t))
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
		listing.Hold(t, "testdata/commands.txt", current)
	})
	t.Run("routes", func(t *testing.T) {
		current := listing.Listing{}
		for _, request := range requests {
			status, mediaType, _ := get(t, site+request)
			current.Add("GET "+request, fmt.Sprint(status), mediaType)
		}
		listing.Hold(t, "testdata/routes.txt", current)
	})
	t.Run("metrics", func(t *testing.T) {
		if runtime.GOOS != "linux" {
			t.Skip("the listing has Linux's metrics of a process")
		}
		_, _, text := get(t, site+"/metrics")
		listing.Hold(t, "testdata/metrics.txt", listMetrics(text))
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

func get(t *testing.T, url string) (status int, mediaType, body string) {
	t.Helper()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	mediaType, _, _ = mime.ParseMediaType(response.Header.Get("Content-Type")) // a bad one is empty
	return response.StatusCode, mediaType, string(text)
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
