package durability

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
)

func readImage(t *testing.T, dir string) crashfs.Image {
	t.Helper()
	image, err := crashfs.ReadImage(dir)
	must(t, err)
	return image
}

func (p program) backupAndRestore(t *testing.T) {
	scratch := t.TempDir()
	secret, file := filepath.Join(scratch, "secret"), filepath.Join(scratch, "backup")
	must(t, os.WriteFile(secret, []byte("open-sesame\n"), 0o600))
	server, c := p.serve(t, "--password-file", secret)
	expect(t, c, "AUTH open-sesame", `"OK"`)
	expect(t, c, "LB.CREATE b BY score DESC", `"OK"`)
	expect(t, c, "LB.WRITE b zoe SET score 5", "1")
	expect(t, c, "LB.WRITE b abe SET score 5", "2")
	expect(t, c, "SELECT 9", `"OK"`)
	long := strings.Repeat("0123456789", 300_000)
	c.Do("SET", "long", long)

	p.fails(t, []string{"backup", file, "--server", server.Addr()}, "needs a password")
	p.run(t, 0, "", "backup", file, "--server", server.Addr(), "--password-file", secret)
	piped, _ := p.run(t, 0, "", "backup", "-", "--server", server.Addr(), "--password-file", secret)

	for _, source := range []string{file, "-"} {
		dir := filepath.Join(t.TempDir(), "new", "data")
		p.run(t, 0, piped, "restore", source, "--dir", dir)
		p.fails(t, []string{"restore", file, "--dir", dir}, "already holds", "new directory")
		_, c := p.serve(t, "--dir", dir)
		expect(t, c, "LB.WRITE b mia SET score 5", "3")
		expect(t, c, "LB.TOP b -1", `[[1,"zoe","5"],[2,"abe","5"],[3,"mia","5"]]`)
		expect(t, c, "SELECT 9", `"OK"`)
		if got := c.Do("GET", "long").Text; got != long {
			t.Errorf("the long value has %d bytes", len(got))
		}
	}
}

func (p program) badBackups(t *testing.T) {
	server, c := p.serve(t)
	expect(t, c, "SET k v", `"OK"`)
	good, _ := p.run(t, 0, "", "backup", "-", "--server", server.Addr())
	p.fails(t, []string{"backup", t.TempDir(), "--server", server.Addr()}, "not a plain file")

	file, dir := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	for content, cause := range map[string]string{
		"":                                 "empty",
		"rank,member,score\n1,ann,5\n":     "not a Tiebreak backup",
		good[:len(good)-1]:                 "cut short",
		good[:20] + "\xff\xff" + good[22:]: "checksum",
	} {
		must(t, os.WriteFile(file, []byte(content), 0o600))
		p.fails(t, []string{"restore", file, "--dir", dir}, file, cause)
		if left := readImage(t, dir); len(left) > 0 {
			t.Errorf("%s: %d files were left", cause, len(left))
		}
	}
}

func (p program) checkAndSalvage(t *testing.T) {
	server, c := p.serve(t)
	for _, command := range []string{"SET a saved", "SAVE", "SET b logged", "SET c doomed", "SET d after"} {
		expect(t, c, command, `"OK"`)
	}
	server.Kill()
	check := []string{"check", "--dir", server.Dir}
	out, _ := p.run(t, 0, "", check...)
	contains(t, out, "records 2 to 4", "No damage", "keys: 4")

	const segment = "log-0000000001.wal"
	damaged := readImage(t, server.Dir)
	damaged[segment] = bytes.Replace(damaged[segment], []byte("doomed"), []byte("dooned"), 1)
	must(t, damaged.Place(server.Dir))

	p.fails(t, serveArgs(server.Dir), segment, "record 3", "tiebreak check --dir")
	contains(t, p.fails(t, check, "--salvage"), "DAMAGED  record 3", "keys: 2", "Records 3 to 4")
	p.fails(t, append(check, "--salvage", server.Dir), "already holds")
	salvaged := filepath.Join(t.TempDir(), "salvaged")
	p.run(t, 0, "", append(check, "--salvage", salvaged)...)
	if !maps.EqualFunc(readImage(t, server.Dir), damaged, bytes.Equal) {
		t.Error("the damaged directory was changed")
	}
	_, c = p.serve(t, "--dir", salvaged)
	expect(t, c, "MGET a b c d", `["saved","logged",null,null]`)
}
