package resp

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/redcon"
)

// frame feeds input to a Framer, step bytes at a time and each time at a new
// address, and returns the commands up to the first error.
func frame(input string, step int, limits *Limits) (commands [][]string, err error) {
	framer := Framer{Limits: limits}
	var pending []byte
	for len(input) > 0 {
		n := min(step, len(input))
		pending, input = append(bytes.Clone(pending), input[:n]...), input[n:]
		for {
			args, size, err := framer.Next(pending, nil)
			if err != nil {
				return commands, err
			}
			if size == 0 {
				break
			}
			if len(args) > 0 {
				commands = append(commands, texts(args))
			}
			pending = pending[size:]
		}
	}
	return commands, nil
}

func texts(args [][]byte) []string {
	list := make([]string, len(args))
	for i, arg := range args {
		list[i] = string(arg)
	}
	return list
}

var wellFormed = map[string][][]string{
	"*1\r\n$4\r\nPING\r\n":                            {{"PING"}},
	"*2\r\n$0\r\n\r\n$2\r\n\r\n\r\n*1\r\n$1\r\nx\r\n": {{"", "\r\n"}, {"x"}},
	"*0\r\n*-1\r\n\r\n\n  \r\nPING\n":                 {{"PING"}},
	"*2\r\n$1\r\na\r\n$67108864\r\nunfinished":        nil,
	"*4194304\r\n":                                    nil,
	" set\tk  v \r\n":                                 {{"set", "k", "v"}},
	`a "b c" 'd e' "" ''` + "\n":                      {{"a", "b c", "d e", "", ""}},
	`"\x41\xfF\n\r\t\b\a\"\\\q\x4\xzz"` + "\n":        {{"A\xff\n\r\t\b\a\"\\qx4xzz"}},
	`'it\'s \n "so"'` + "\n":                          {{`it's \n "so"`}},
	`key:"a b" c\d` + "\n":                            {{"key:a b", `c\d`}},
	"$4 PING\r\n":                                     {{"$4", "PING"}},
	"名次 €\n":                                          {{"名次", "€"}},
}

var malformedInput = map[string]string{
	"*1\r\n$9223372036854775807\r\n":  "invalid bulk length",
	"*1\r\n$99999999999999999999\r\n": "invalid bulk length",
	"*1\r\n$67108865\r\n":             "invalid bulk length (the limit is 67108864 bytes)",
	"*1\r\n$-2\r\n":                   "invalid bulk length",
	"*1\r\n$-1\r\n":                   "invalid bulk length",
	"*1\r\n$01\r\n":                   "invalid bulk length",
	"*1\r\n$\r\n":                     "invalid bulk length",
	"*1\r\n$1\nx":                     "invalid bulk length",
	"*1\r\n$1\r\nxy\r\n":              "invalid bulk length",
	"*1\r\n:1\r\n":                    "expected '$', got ':'",
	"*9223372036854775807\r\n":        "invalid multibulk length",
	"*4194305\r\n":                    "invalid multibulk length (the limit is 4194304 arguments)",
	"*00000000000000000000":           "invalid multibulk length",
	"*x":                              "invalid multibulk length",
	"*-0\r\n":                         "invalid multibulk length",
	"a \"b\n":                         "unbalanced quotes",
	"a 'b\\'\n":                       "unbalanced quotes",
	"\"a\"b\n":                        "unbalanced quotes",
}

func TestFraming(t *testing.T) {
	for _, step := range []int{1, 2, 7, 1 << 20} {
		for input, want := range wellFormed {
			if got, err := frame(input, step, &Trusted); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q in steps of %d: got %q, %v; want %q", input, step, got, err, want)
			}
		}
		for input, want := range malformedInput {
			got, err := frame("PING\n"+input, step, &Trusted)
			if len(got) != 1 || !strings.HasPrefix(fmt.Sprint(err), "Protocol error: "+want) {
				t.Errorf("%q in steps of %d: got %q, %v; want PING and %s", input, step, got, err, want)
			}
		}
	}
}

func TestLimitsAreExact(t *testing.T) {
	array := func(count, size int) string {
		return fmt.Sprintf("*%d\r\n", count) + strings.Repeat(fmt.Sprintf("$%d\r\n%s\r\n", size, strings.Repeat("x", size)), count)
	}
	short := &Limits{Argument: 100, Arguments: 100, Command: len(array(3, 20))}
	for name, test := range map[string]struct {
		limits       *Limits
		within, past string
	}{
		"arguments":        {&Unauthenticated, array(10, 1), array(11, 1)},
		"argument":         {&Unauthenticated, array(10, 16<<10), array(1, 16<<10+1)},
		"command":          {short, array(3, 20), array(3, 21)},
		"inline":           {&Trusted, strings.Repeat("x", 64<<10) + "\r\n", strings.Repeat("x", 64<<10+1)},
		"inline arguments": {&Unauthenticated, strings.Repeat("x ", 10) + "\n", strings.Repeat("x ", 11) + "\n"},
		"inline argument":  {&Unauthenticated, strings.Repeat("x", 16<<10) + "\n", strings.Repeat("x", 16<<10+1) + "\n"},
	} {
		for _, step := range []int{1000, 1 << 20} {
			if got, err := frame(test.within, step, test.limits); len(got) != 1 || err != nil {
				t.Errorf("%s, at the limit: %d commands, %v", name, len(got), err)
			}
			if got, err := frame(test.past, step, test.limits); len(got) != 0 || !strings.Contains(fmt.Sprint(err), "the limit is") {
				t.Errorf("%s, past the limit: %d commands, %v", name, len(got), err)
			}
		}
	}
}

// Bytes that were checked are spoiled behind the Framer's back: it would
// complain if it looked at them again before the command was whole.
func TestPartialCommandIsCheckedOnce(t *testing.T) {
	framer := Framer{Limits: &Trusted}
	input := []byte("*1000\r\n")
	for range 999 {
		checked := len(input)
		input = append(input, "$1\r\nx\r\n"...)
		if _, size, err := framer.Next(input, nil); size != 0 || err != nil {
			t.Fatalf("after %d bytes: size %d, %v", len(input), size, err)
		}
		input[checked] = '!'
	}

	framer = Framer{Limits: &Trusted}
	input = nil
	for range 1000 {
		input = append(input, 'x')
		if _, size, err := framer.Next(input, nil); size != 0 || err != nil {
			t.Fatalf("after %d bytes of a line: size %d, %v", len(input), size, err)
		}
		input[len(input)-1] = '\n'
	}
}

func TestFramingDoesNotAllocate(t *testing.T) {
	for _, command := range []string{zadd, strings.Repeat(`a "b" `, 10_000) + "\n"} {
		framer := Framer{Limits: &Trusted}
		input, args := make([]byte, len(command)), make([][]byte, 0, 20_000)
		if allocs := testing.AllocsPerRun(10, func() {
			copy(input, command)
			if _, size, _ := framer.Next(input, args); size != len(command) {
				t.Fatalf("size %d of %d", size, len(command))
			}
		}); allocs > 0 {
			t.Errorf("%.20q: %v allocations", command, allocs)
		}
	}
}

// However input is cut into reads, it gives the same commands and the same
// error. A command cut short goes through redcon, and a whole one does not.
func FuzzFraming(f *testing.F) {
	for input := range wellFormed {
		f.Add(input, uint8(3))
	}
	for input := range malformedInput {
		f.Add(input, uint8(0))
	}
	limits := &Limits{Argument: 99, Arguments: 12, Command: 200}
	f.Fuzz(func(t *testing.T, input string, step uint8) {
		whole, wholeErr := frame(input, len(input), limits)
		pieces, piecesErr := frame(input, int(step)+1, limits)
		if !reflect.DeepEqual(whole, pieces) || !errors.Is(wholeErr, piecesErr) {
			t.Fatalf("whole: %q, %v; in pieces: %q, %v", whole, wholeErr, pieces, piecesErr)
		}
		for _, command := range whole {
			if len(command) > limits.Arguments {
				t.Fatalf("%d arguments", len(command))
			}
		}
	})
}

const zadd = "*4\r\n$4\r\nZADD\r\n$5\r\narena\r\n$12\r\n000000123456\r\n$14\r\nm:000000654321\r\n"

// BenchmarkFraming shows what a second pass by redcon would add to every command.
func BenchmarkFraming(b *testing.B) {
	for _, twice := range []bool{false, true} {
		b.Run(fmt.Sprint("redcon=", twice), func(b *testing.B) {
			framer := Framer{Limits: &Trusted}
			input, args := []byte(zadd), make([][]byte, 0, 4)
			for b.Loop() {
				_, size, err := framer.Next(input, args)
				if twice {
					_, _, _, _, err = redcon.ReadNextCommand(input[:size], args)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
