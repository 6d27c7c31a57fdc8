package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/clock"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/http/access"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// A site is the API of a server, and a client to write with.
type site struct {
	t      *testing.T
	url    string
	client *servertest.Client
	user   string // of requests; its password is "p"
}

// newSite has the board "cup", in the second month of its life.
func newSite(t *testing.T, o Options, serverOptions server.Options) *site {
	t.Helper()
	serverOptions.ManualClock, serverOptions.Users = true, (*server.Users)(o.Guard.Users)
	srv := servertest.Start(t, serverOptions)
	s := &site{t: t, client: srv.Dial()}
	if o.Guard.Users != nil {
		s.run("AUTH admin p")
	}
	o.DB, o.Commands, o.MaxViewers = (*core.DB)(srv.DB), srv.Server, cmp.Or(o.MaxViewers, 1000)
	o.Guard.Users = cmp.Or(o.Guard.Users, acl.OneUser(""))
	web := httptest.NewUnstartedServer(New(o))
	web.Config.ConnContext = ConnContext
	web.Start()
	t.Cleanup(web.Close)
	s.url = web.URL + "/api/"
	if serverOptions.MaxMemory == 0 {
		s.run("LB.CLOCK 2026-02-01T00:00:00Z", "LB.CREATE cup BY goals DESC FIELD goals DECIMAL 1 GROUP land PERIOD month TEAMS 1",
			"LB.JOIN cup red ann", "LB.WRITE cup ann SET goals 9 SET land DE", "LB.WRITE cup bob SET goals 8 SET land DE",
			"LB.CLOCK 2026-03-01T00:00:00Z", "LB.WRITE cup \xff SET goals 6", "LB.WRITE cup ann SET goals 5.5 SET land DE")
	}
	return s
}

// run sends commands whose arguments are set off by single spaces.
func (s *site) run(commands ...string) {
	s.t.Helper()
	for _, command := range commands {
		if err := s.client.Do(strings.Split(command, " ")...).Err(); err != nil {
			s.t.Fatalf("%s: %v", command, err)
		}
	}
}

// start sends "METHOD path", with headers given as name and value in turn.
func (s *site) start(line, body string, headers ...string) *http.Response {
	s.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if s.user != "" {
		request.SetBasicAuth(s.user, "p")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	return response
}

// expect checks a response's status, and that its body is JSON which has a text in it.
func (s *site) expect(line, body string, status int, want string, headers ...string) http.Header {
	s.t.Helper()
	response := s.start(line, body, headers...)
	defer func() { _ = response.Body.Close() }()
	got, err := io.ReadAll(response.Body)
	isJSON := json.Valid(got) && response.Header.Get("Content-Type") == jsonType
	if err != nil || response.StatusCode != status || !strings.Contains(string(got), want) || len(got) > 0 && !isJSON {
		s.t.Errorf("%s %.80s:\ngot  %d %.600s (%v)\nwant %d %s", line, body, response.StatusCode, got, err, status, want)
	}
	return response.Header
}

func (s *site) get(path string, status int, want string) http.Header {
	s.t.Helper()
	return s.expect("GET "+path, "", status, want)
}

func (s *site) post(command string, status int, want string) {
	s.t.Helper()
	s.expect("POST command", command, status, want)
}

func TestViews(t *testing.T) {
	s := newSite(t, Options{}, server.Options{})
	const ann = `"member":"ann","previous":1,"team":"red","values":{"goals":"5.5","land":"DE"}}]}`
	s.get("board?key=cup", 200, `{"key":"cup","period":"2026-03","final":false,"count":2,`+
		`"fields":[{"name":"goals","type":"DECIMAL 1"},{"name":"land","type":"TEXT"}],`+
		`"rows":[{"rank":1,"member":{"base64":"/w=="},"previous":null,"team":null,"values":{"goals":"6.0","land":null}},{"rank":2,`+ann)
	for _, view := range []string{"view=team:red", "group=land&value=DE", "group=land&member=ann"} {
		s.get("board?key=cup&"+view, 200, `"rows":[{"rank":1,`+ann)
	}
	for _, rows := range []string{"offset=1&rows=1000", "member=ann&rows=1"} {
		s.get("board?key=cup&"+rows, 200, `"rows":[{"rank":2,`+ann)
	}
	for _, none := range []string{"offset=2", "member=bob", "group=land&value=", "group=land&member=%FF"} {
		s.get("board?key=cup&"+none, 200, `"rows":[]`)
	}
	s.get("board?key=cup&view=teams", 200, `[{"rank":1,"member":"red","previous":1,"team":null,"values":{"goals":"5.5"}}]`)
	s.get("board?key=cup&period=month:-1", 200, `"period":"2026-02","final":true`)

	s.run("LB.HIDE cup ann")
	const february = "board?key=cup&period=2026-02"
	s.get(february, 200, `[{"rank":1,"member":null,"previous":null,"team":"red","values":{"goals":"9.0","land":null}},{"rank":2,"member":"bob"`)
	s.get(february+"&member=ann", 200, `"rows":[]`)
	s.get(february+"&member=ann&group=land", 200, `"count":0`)
}

func TestRequestsThatAreRefused(t *testing.T) {
	s := newSite(t, Options{}, server.Options{})
	s.run("ZADD plain 1 a", "LB.CREATE essays BY n ASC FIELD text TEXT")
	for i := range 130 {
		s.run(fmt.Sprint("LB.WRITE essays ", i, " SET text ", strings.Repeat("x", 64<<10)))
	}
	for path, want := range map[string]string{
		"board": "key is missing", "board?key=cup&rows=1001": "1 to 1000", "board/live?key=cup&rows=101": "1 to 100",
		"board?key=cup&group=land": "value or member", "board?key=cup&value=DE": "needs group", "board?key=%": "percent",
		"board?key=cup&group=goals&value=1": "GROUP", "boards?db=16": "db takes", "board?key=essays&rows=130": "fewer rows",
	} {
		s.get(path, 400, want)
	}
	for _, path := range []string{"board?key=none", "board?key=plain", "board/live?key=none", "board?key=cup&period=1999-01", "command", "none"} {
		s.get(path, 404, `{"error":"`)
	}
}

func TestATemplateMakesNoBoardToShow(t *testing.T) {
	s := newSite(t, Options{}, server.Options{})
	s.run("LB.TEMPLATE SET level: BY n ASC")
	s.get("board?key=level:1", 404, "no board")
	s.get("board/live?key=level:1", 404, "no board")
	s.run("LB.WRITE level:1 ann SET n 1")
	s.get("board?key=level:1", 200, "ann")
}

func TestAViewIsSentWhole(t *testing.T) {
	s := newSite(t, Options{}, server.Options{})
	s.expect("GET board?key=cup", "", 200, "ann", "Range", "bytes=9999-")
}

func TestTheETagChangesWithTheView(t *testing.T) {
	s := newSite(t, Options{}, server.Options{})
	const top = "board?key=cup&rows=1"
	tag := s.get(top, 200, "").Get("ETag")
	s.run("LB.WRITE cup ann SET goals 1")
	s.expect("GET "+top, "", 304, "", "If-None-Match", tag)
	s.run("LB.WRITE cup ann SET goals 7")
	s.expect("GET "+top, "", 200, "ann", "If-None-Match", tag)
}

func TestTheListHasPages(t *testing.T) {
	s := newSite(t, Options{}, server.Options{})
	for i := range 200 {
		s.run(fmt.Sprintf("LB.CREATE b%03d BY n ASC", i))
	}
	s.get("boards", 200, `{"key":"b099","rows":0}],"more":true}`)
	s.get("boards?prefix=b&after=b099", 200, `{"boards":[{"key":"b100",`)
	s.get("boards?prefix=b&after=b099", 200, `{"key":"b199","rows":0}],"more":false}`)
	s.get("boards?prefix=c&after=a", 200, `{"boards":[{"key":"cup","rows":2}],"more":false}`)
	s.get("boards?db=1", 200, `{"boards":[],"more":false}`)
}

func TestCommands(t *testing.T) {
	s := newSite(t, Options{}, server.Options{})
	s.post(`["lb.top","cup","1"]`, 200, `{"result":[[1,{"base64":"/w=="},"6.0",null]]}`)
	s.expect("POST command?db=3", "\uFEFF"+`["SET","k",{"base64":"/w0K"}]`, 200, `{"result":"OK"}`)
	s.expect("POST command?db=3", `["MGET","k","none"]`, 200, `{"result":[{"base64":"/w0K"},null]}`)
	s.post(`["EXISTS","k"]`, 200, `{"result":0}`)
	s.post(`["INFO"]`, 200, "redis_version")
	s.post(`["GET","cup"]`, 400, "WRONGTYPE")
	s.expect("POST command?db=3", `["EVAL","return {redis.call('STRLEN',KEYS[1]),{err='E x'}}","1","k"]`, 200, `{"result":[3,{"error":"E x"}]}`)
	s.post(`["EVAL","return redis.error_reply('LATE too late')","0"]`, 400, `{"error":"LATE too late"}`)
	s.post(`["EVAL","return redis.call('GET','cup')","0"]`, 400, "WRONGTYPE")
	s.post(`["GET"]`, 400, "wrong number")
	s.post(`["NOPE"]`, 400, "unknown command")
	for _, command := range []string{`["BZPOPMIN","z","0"]`, `["MULTI"]`, `["SUBSCRIBE","c"]`, `["SELECT","1"]`, `["HELLO","3"]`} {
		s.post(command, 400, "needs a connection")
	}
	for _, body := range []string{"", "[]", `"PING"`, `["ECHO",1]`, `["ECHO",null]`, `["ECHO",{}]`, "[\"ECHO\",\"\xff\"]", `["PING"] x`} {
		s.post(body, 400, "array of strings")
	}
	s.post(`["ECHO","`+strings.Repeat("x", maxBody)+`"]`, 400, "1 MiB")
	s.expect("POST command", `["PING"]`, 400, "Content-Type", "Content-Type", "text/plain")

	full := newSite(t, Options{}, server.Options{MaxMemory: 1})
	full.post(`["SET","k","v"]`, 503, "OOM")
	full.post(`["EVAL","return redis.pcall('SET','k','v')","0"]`, 503, "OOM")
	full.post(`["DEL","k"]`, 200, `{"result":0}`)
}

func TestAWrongClockIsNoFaultOfTheRequest(t *testing.T) {
	guard := clock.NewGuard(time.Now, nil, time.Hour, slog.New(slog.DiscardHandler))
	guard.CheckStart(1)
	if status := access.Status(commandError(access.Visitor{}, guard.Status().Refusal)); status != http.StatusServiceUnavailable {
		t.Errorf("got the status %d", status)
	}
}

func TestOtherSitesNeedToBeNamed(t *testing.T) {
	var friend Origin
	if err := friend.UnmarshalText([]byte("HTTP://LocalHost:80/")); err != nil {
		t.Fatal(err)
	}
	s := newSite(t, Options{Origins: []Origin{friend}}, server.Options{})
	for origin, statuses := range map[string][3]int{"http://localhost": {200, 204, 200}, "http://localhost:1": {200, 403, 403}} {
		for i, line := range []string{"GET boards", "OPTIONS command", "POST command"} {
			allowed := s.expect(line, `["PING"]`, statuses[i], "", "Origin", origin).Get("Access-Control-Allow-Origin")
			if (allowed != "") != (origin == "http://localhost") {
				t.Errorf("%s from %s allows %q", line, origin, allowed)
			}
		}
	}
	for _, bad := range []string{"*", "localhost", "localhost:80", "http://localhost/page", "http://*.localhost", "null"} {
		if friend.UnmarshalText([]byte(bad)) == nil {
			t.Errorf("%s passes for an origin", bad)
		}
	}
}

func TestUsersGetWhatTheirRulesAllow(t *testing.T) {
	var o Options
	o.Guard.Users = servertest.Users(t, "user admin on >p ~* +@all\nuser game on >p ~game +@all\nuser default on nopass %R~cup +lb.top")
	s := newSite(t, o, server.Options{})
	s.run("LB.CREATE game BY n ASC")
	s.get("boards", 200, `{"boards":[{"key":"cup","rows":2}],`)
	s.get("board?key=cup", 200, "ann")
	s.post(`["LB.TOP","cup","2"]`, 200, "ann")
	for user, status := range map[string]int{"": 401, "game": 403} {
		s.user = user
		s.get("board?key=none", status, "LB.TOP")
		s.get("board/live?key=none", status, "LB.TOP")
		s.post(`["DEL","cup"]`, status, "NOPERM")
	}
	s.user = "game"
	s.post(`["EVAL","return redis.call('DEL','cup')","0"]`, 400, "ACL failure in script")
	s.user = "stranger"
	if s.get("openapi.json", 401, "password").Get("WWW-Authenticate") == "" {
		t.Error("a 401 does not ask for credentials")
	}
}

func TestTheDescriptionHasTheRoutes(t *testing.T) {
	s := newSite(t, Options{}, server.Options{})
	s.get("openapi.json", 200, `"openapi"`)
	var doc struct {
		Paths map[string]map[string]json.RawMessage
	}
	if err := json.Unmarshal(description, &doc); err != nil || len(doc.Paths) != 5 {
		t.Fatalf("%d paths: %v", len(doc.Paths), err)
	}
	for path, methods := range doc.Paths {
		for method := range methods {
			response := s.start(strings.ToUpper(method)+" "+strings.TrimPrefix(path, "/api/")+"?key=cup", `["PING"]`)
			if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusOK {
				t.Errorf("%s %s: %s, %v", method, path, response.Status, err)
			}
		}
	}
}
