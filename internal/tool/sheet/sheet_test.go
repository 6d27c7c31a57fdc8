package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func hasMember(names []string) bool {
	return len(names) > 1 && slices.ContainsFunc(names, func(name string) bool { return strings.TrimSpace(name) == "member" })
}

// transcript lists a file's rows as "line name=text ...", and its faults.
func transcript(file io.Reader, encoding string) string {
	r, err := NewReader(file, Options{Encoding: encoding, IsHeader: hasMember})
	if err != nil {
		return err.Error()
	}
	var lines []string
	for {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			return strings.Join(lines, " | ")
		}
		if err != nil {
			lines = append(lines, err.Error())
			continue
		}
		line := fmt.Sprint(row.Line)
		for i, cell := range row.Cells {
			if cell.Kind != Empty {
				line += fmt.Sprintf(" %s=%s", row.Names[i], cell.Text)
			}
		}
		lines = append(lines, line)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "2 member=Zoë n=1 | 3 member=007 n=2"
	for name, c := range map[string]struct{ file, encoding, want string }{
		"commas":            {file: "member,n\nZoë,1\n007,2\n", want: clean},
		"semicolons":        {file: "member;n\nZoë;1\n007;2", want: clean},
		"tabs":              {file: "member\tx\tn\nZoë\t\t1\n007\t\t2\n", want: clean},
		"Windows":           {file: "\ufeffmember,n\r\nZoë,1\r\n007,2\r\n", want: clean},
		"old Mac":           {file: "member,n\rZoë,1\r007,2\r", want: clean},
		"padded":            {file: "member , n \n Zoë , 1\n007\u00a0, \"2\"\n", want: clean},
		"all quoted":        {file: "\"member\",\"n\",\"x\"\n\"Zoë\",\"1\",\"\"\n\"007\",\"2\",\"\"", want: clean},
		"ragged empty ends": {file: "member,n,x\nZoë,1\n007,2,,,\n,,\n", want: clean},
		"windows-1252":      {file: "member,n\nZo\xeb,1\n007,2\n", encoding: "windows-1252", want: clean},
		"the mark wins":     {file: "\ufeffmember,n\nZoë,1\n007,2\n", encoding: "gbk", want: clean},
		"UTF-16":            {file: "\xff\xfem\x00e\x00m\x00b\x00e\x00r\x00\t\x00n\x00\n\x00\x20\x5f\t\x001\x00", want: "2 member=张 n=1"},
		"title and gaps": {
			file: "\n27\" screens, finals\nsep=;\n\nmember;n\n\n  \n;\na;1\n",
			want: "9 member=a n=1",
		},
		"breaks in cells": {
			file: "member,\"long\r\nname\"\r\n\"a\r\n\r\nb\",\" 1 \"\r\nc,2\r\n",
			want: "3 member=a\n\nb long\nname= 1  | 6 member=c long\nname=2",
		},
		"quotes inside": {file: "member,n\nAl \"Ace\" Lee,\"say \"\"hi\"\"\"\n", want: `2 member=Al "Ace" Lee n=say "hi"`},
		"apostrophes":   {file: "member,n\n'tis,'=1\n',''-1\n", want: "2 member='tis n==1 | 3 member=' n='-1"},
		"JSON Lines": {
			file: "\ufeff\n" + `{"member":"a\u00e9","n":1.50}` + "\r\n \r\n" + `{"n":null,"member":7,"x":[1]}` + "\n{}",
			want: "2 member=aé n=1.50 | 4 member=7 x=[1]",
		},
	} {
		for _, file := range []io.Reader{strings.NewReader(c.file), iotest.OneByteReader(strings.NewReader(c.file))} {
			if got := transcript(file, c.encoding); got != c.want {
				t.Errorf("%s:\ngot  %q\nwant %q", name, got, c.want)
			}
		}
	}
}

func TestFaultsNameTheirPlaceAndCause(t *testing.T) {
	for _, c := range []struct{ file, encoding, want string }{
		{file: " \n", want: "the file is empty"},
		{file: "name,n\na,1\n", want: "no header"},
		{file: "member,n\n", encoding: "klingon", want: "unknown --encoding 'klingon'"},
		{file: "member,n\na,Zo\xeb\n", want: "line 2, column 2 'n': the text is not UTF-8: name its encoding with --encoding"},
		{file: "member,n\na,Zo\xeb\n", encoding: "utf-8", want: "line 2, column 2 'n': the text is not UTF-8"},
		{file: "member,n\na,\x81\n", encoding: "gbk", want: "line 2, column 2 'n': the text is not in the encoding"},
		{file: "m\x00e\x00m\x00b\x00e\x00r\x00,\x00n\x00", want: "line 1: the text is not UTF-8"},
		{file: "{\"member\":\"\xeb\"}", want: "line 1: the text is not UTF-8"},
		{file: "member,n\na,1,5\nb,2\n", want: "line 2, column 3: the header has only 2 columns: a cell that holds a ',' needs quotes | 3 member=b"},
		{file: "member,n\na;1\nb,2\n", want: "line 2: the line has no ',', and the header has 2 columns | 3 member=b"},
		{file: "member,n\na,\"1\nb,2\n", want: "line 2, column 2 'n': a cell that starts with a quote must end with one"},
		{file: "member,n\n\"a,1\n\"b\",2\n", want: "line 2, column 1 'member': a cell that starts with a quote"},
		{file: "member,n\n\"Ace\" Lee,1", want: "line 2, column 1 'member': a cell that starts with a quote"},
		{file: "member,n\n\"ann\" ,1\nb,2\n", want: "line 2, column 1 'member': a space follows a cell's closing quote"},
		{file: "member;n\na;\"say \"\"1\"\"\"\u00a0\nb;2\n", want: "line 2, column 2 'n': a space follows a cell's closing quote"},
		{file: "title\n\"member\" , \"n\"\na,1\n", want: "line 2: a space follows a cell's closing quote"},
		{file: "{\"a\":1},\n[1]\n{\"a\":2}", want: "after top-level value | line 2: the line is not one JSON object | 3 a=2"},
		{file: "// scores\n{\"a\":1}\n{\"a\":2}\n", want: "line 1: JSON Lines have no title or comment"},
		{file: "[\n {\"member\":1}\n]", want: "one JSON array"},
	} {
		if got := transcript(strings.NewReader(c.file), c.encoding); !strings.Contains(got, c.want) {
			t.Errorf("%q:\ngot  %q\nwant %q", c.file, got, c.want)
		}
	}
}

type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestARowWithoutEndIsRefused(t *testing.T) {
	for _, rest := range []string{strings.Repeat("x", 4000), strings.Repeat("x", 4000) + "\n"} {
		got := transcript(io.MultiReader(strings.NewReader("member,n\na,1\nb,\""), endless(rest)), "")
		if want := "2 member=a n=1 | line 3: the row is longer than 32 MiB"; !strings.HasPrefix(got, want) {
			t.Errorf("got %.200q", got)
		}
	}
}

func write(t *testing.T, format Format, cells ...Cell) *bytes.Buffer {
	t.Helper()
	var file bytes.Buffer
	w, err := NewWriter(&file, format, []string{"member", "n", "x", "note"})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(w.Write(cells), w.Flush()); err != nil {
		t.Fatal(err)
	}
	return &file
}

func TestTextDoesNotBecomeAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@a": "'@a", "\t=1": "\"'\t=1\"", "\r=1": `"'""\r=1"""`, "a=1": "a=1",
	} {
		got := write(t, CSV, Cell{text, Text}, Cell{"-5", Number}, Cell{}, Cell{}).String()
		want = "member,n,x,note\n" + want + ",-5,,\n"
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzWhatIsWrittenIsReadBack(f *testing.F) {
	for _, text := range []string{
		"", " ", "a ", " a", "'", "''", "'=1", "' =1", `'"a"`, `'""`, `"`, `"a" b`, "a\r\nb", "a\n\n", "\xff", "\ufffd",
		"\ufeff", "\x00", "a,b;c\td", "\u0085", "\u00a0-", `{"base64":"YQ=="}`, `\`, "<&>\u2028",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []Format{CSV, JSONLines} {
			want := []Cell{{text, Text}, {"-0.50", Number}, {}, {text, Text}}
			r, err := NewReader(write(t, format, want...), Options{IsHeader: hasMember})
			if err != nil {
				t.Fatal(err)
			}
			if format == CSV {
				want[1].Kind = Text
			}
			if row, err := r.Read(); err != nil || !slices.Equal(row.Cells, want) {
				t.Fatalf("%s: got %+v, %v; want %+v", format, row, err, want)
			}
		}
	})
}

func FuzzAnyFileGivesRowsThatFitTheirNames(f *testing.F) {
	f.Add("t\nmember;n\n\"a\n\";1;\n")
	f.Add("member,n\n\"\", \n")
	f.Add("{\"member\":{\"base64\":\"/w==\"}}\n{\"a\":true}")
	f.Fuzz(func(t *testing.T, file string) {
		r, err := NewReader(strings.NewReader(file), Options{IsHeader: hasMember})
		for last := 0; r != nil && !errors.Is(err, io.EOF); {
			var row *Row
			row, err = r.Read()
			if err == nil {
				if len(row.Cells) != len(row.Names) || row.Line <= last {
					t.Fatalf("after line %d: %+v", last, row)
				}
				last = row.Line
			}
		}
	})
}
