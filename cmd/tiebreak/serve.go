package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/http/monitor"
	"github.com/tiebreakdb/tiebreak/internal/memory"
	"github.com/tiebreakdb/tiebreak/persist"
	"github.com/tiebreakdb/tiebreak/server"
)

type serveCommand struct {
	Listen string `default:"127.0.0.1:6379" placeholder:"ADDR" help:"The address of the RESP port. The default is ${default}."`
	httpFlags

	Dir         string        `default:"tiebreak-data" placeholder:"DIR" help:"The directory of the snapshots and the log. The default is ${default}."`
	Sync        string        `default:"always" enum:"always,everysec" placeholder:"always|everysec" help:"When the log is synced to disk: before each reply, or once a second. The default is ${default}."`
	MemoryOnly  bool          `help:"Store nothing: the data is gone when the server stops."`
	KeepFormat  bool          `help:"Keep the storage format as it is, so that the release before can still be started. Commands that need a newer one are refused."`
	KeepHistory time.Duration `placeholder:"DURATION" help:"Keep the files that 'check --until' needs to reach any point this far back, such as 24h."`
	MaxMemory   size          `placeholder:"SIZE" help:"Refuse writes that grow the data above this size, such as 4gb."`
	MaxClients  int           `default:"10000" placeholder:"N" help:"Refuse connections to each port beyond this number. The default is ${default}."`

	PasswordFile string `xor:"login" placeholder:"FILE" help:"Require the password in this file."`
	Users        string `xor:"login" placeholder:"FILE" help:"Let in the users of this file, which has lines of Redis's ACL syntax."`
	Insecure     bool   `help:"Allow listening beyond loopback without a password, or a cluster secret."`
	TLSCert      string `and:"tls" placeholder:"FILE" help:"Serve TLS with this PEM certificate chain."`
	TLSKey       string `and:"tls" placeholder:"FILE" help:"The certificate's PEM private key."`

	nodeFlags

	MaxClockJump time.Duration `default:"43800h" placeholder:"DURATION" help:"Adopt a longer leap of the system clock only on LB.CLOCK ACCEPT; 0 turns the guard off. The default is ${default}, five years."`
	ManualClock  bool          `help:"For tests: time stands still until LB.CLOCK sets it."`
}

// A size is a flag's number of bytes.
type size int64

func (s *size) UnmarshalText(text []byte) error {
	n, err := memory.ParseSize(string(text))
	*s = size(n)
	return err
}

func (*serveCommand) Help() string {
	return `Examples:

	tiebreak serve
	tiebreak serve --memory-only --http 127.0.0.1:8080
	tiebreak serve --listen :6379 --dir /var/lib/tiebreak \
	    --password-file password.txt --tls-cert cert.pem --tls-key key.pem
	tiebreak serve --node a --cluster a=db1:7379,b=db2:7379,c=db3:7379 \
	    --cluster-secret-file secret.txt --listen :6379 --password-file password.txt`
}

func (c *serveCommand) Validate() error {
	if c.MaxClients < 1 {
		return errors.New("--max-clients must be at least 1")
	}
	if c.KeepHistory != 0 && c.MemoryOnly {
		return errors.New("--keep-history keeps files, and --memory-only has none: leave out one of them")
	}
	if c.MaxClockJump != 0 && c.MaxClockJump < time.Second {
		return errors.New("--max-clock-jump must be at least 1s, or 0 to turn the guard off")
	}
	return cmp.Or(c.validateHTTP(), c.validateNode())
}

func (c *serveCommand) Run() error {
	started := time.Now()
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	// The ports come first, so that a wrong flag is reported before a long load.
	ports, err := c.openPorts()
	if err != nil {
		return err
	}
	defer ports.close()
	db, err := c.openDB(ports)
	if err != nil {
		return err
	}
	if err := errors.Join(c.serve(db, ports, started), db.Close()); err != nil {
		return err
	}
	slog.Info("stopped")
	return nil
}

func (c *serveCommand) openDB(ports *ports) (*engine.DB, error) {
	clock, maxJump := time.Now, c.MaxClockJump
	if c.ManualClock {
		clock, maxJump = func() time.Time { return time.Unix(0, 0) }, 0
	}
	if c.Node != "" {
		return c.openNode(ports.resp.Addr(), clock, maxJump)
	}
	if c.MemoryOnly {
		return engine.New(engine.WithClock(clock), engine.WithMaxClockJump(maxJump)), nil
	}
	mode := persist.SyncAlways
	if c.Sync == "everysec" {
		mode = persist.SyncEverySecond
	}
	options := []persist.Option{persist.WithSync(mode), persist.WithClock(clock), persist.WithMaxClockJump(maxJump), persist.WithKeepHistory(c.KeepHistory)}
	if c.KeepFormat {
		options = append(options, persist.WithKeepFormat())
	}
	return persist.Open(c.Dir, options...)
}

// serve answers clients until a signal or SHUTDOWN, and lets their commands finish.
func (c *serveCommand) serve(db *engine.DB, ports *ports, started time.Time) error {
	respClients, httpClients := connectionsThatFit(c.MaxClients, descriptorLimit())
	srv := server.New(db, server.Options{
		Users:       (*server.Users)(ports.users),
		MaxMemory:   int64(c.MaxMemory),
		MaxClients:  respClients,
		ManualClock: c.ManualClock,
	})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	keepHeapSmall(ctx, (*core.DB)(db), srv)
	if os.Getenv("GOMAXPROCS") == "" {
		(*core.DB)(db).WhileBuilding(addProcessor)
	}

	ended := make(chan error, 2)
	where := []slog.Attr{slog.Any("address", ports.resp.Addr())}
	go func() { ended <- srv.Serve(ports.resp) }()
	if ports.http != nil {
		site := c.httpServer((*core.DB)(db), srv, ports.users, httpClients)
		defer stopHTTP(site)
		go func() { ended <- monitor.Serve(site, ports.http, httpClients) }()
		where = append(where, slog.Any("http", ports.http.Addr()))
	}
	c.logReady(ctx, where, (*core.DB)(db), started)
	if !c.ManualClock {
		warnIfAhead((*core.DB)(db))
	}
	if limit := int64(c.MaxMemory); limit > 0 && memory.NewLimit(limit).Passed() {
		slog.Warn("over --max-memory already, so writes that grow the data are refused", "limit_bytes", limit, "used_bytes", memory.Used())
	}

	var err error
	select {
	case err = <-ended:
	case <-halted(db): // Closing the DB returns the cause.
	case <-ctx.Done():
	}
	stop() // From here on, a second signal kills at once.
	return errors.Join(err, srv.Close())
}

// warnIfAhead tells of data that was written under a clock set to the future.
// Since its time never goes back, it stands still.
func warnIfAhead(db *core.DB) {
	// A node that refuses reads for now goes without the warning.
	_ = db.ReadKeys(0, func(space *state.Space) error {
		if stored := time.UnixMilli(space.Now()); time.Until(stored) > time.Minute {
			slog.Warn("the data's time is ahead of the system clock, so no key expires and no period ends until then", "data_time", stored.UTC())
		}
		return nil
	})
}

func (c *serveCommand) logReady(ctx context.Context, attrs []slog.Attr, db *core.DB, started time.Time) {
	if c.MemoryOnly {
		attrs = append(attrs, slog.Bool("memory-only", true))
	} else {
		attrs = append(attrs, slog.String("dir", c.Dir), slog.String("sync", c.Sync))
	}
	if c.Node != "" {
		attrs = append(attrs, slog.String("node", c.Node))
	}
	// Where reads are refused for now, the line goes without the keys.
	_ = db.ReadKeys(0, func(first *state.Space) error {
		keys := 0
		for i := range state.Spaces {
			keys += first.State().Space(i).Len()
		}
		attrs = append(attrs, slog.Int("keys", keys))
		return nil
	})
	attrs = append(attrs, slog.Duration("took", time.Since(started).Round(time.Millisecond)))
	slog.LogAttrs(ctx, slog.LevelInfo, "ready", attrs...)
}
