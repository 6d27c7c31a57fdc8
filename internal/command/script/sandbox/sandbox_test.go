package sandbox

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

// evaluate runs a script with that much work and memory to match, and returns its result or its error as text.
func evaluate(tb testing.TB, s *Sandbox, source string, work int64) (text string, failed bool) {
	tb.Helper()
	program, err := Compile("test", source)
	if err != nil {
		return err.Error(), true
	}
	s.Start(1)
	s.budget.work, s.budget.memory = work, min(mostMemory, 64*work)
	failure := s.Run(s.Function(func(s *Sandbox) int {
		text = s.describe(s.Execute(program)).String()
		return 0
	}))
	if failure != nil {
		return failure.Value.String(), true
	}
	return text, false
}

// runaways returns scripts that would take too long or too much memory, each also
// in a loop that catches its errors.
func runaways(tb testing.TB) (scripts []string) {
	text, err := os.ReadFile("testdata/runaways.txt")
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		scripts = append(scripts, line, "while true do pcall(function() "+line+" end) end")
	}
	return scripts
}

func TestRunawaysEnd(t *testing.T) {
	for i, source := range runaways(t) {
		text, failed := evaluate(t, New(), source, mostWork/100)
		if caught := i%2 == 1; !failed || caught && !strings.Contains(text, "used up its budget") || strings.Contains(text, "near") {
			t.Errorf("%s: got %q", source, text)
		}
	}
}

// BenchmarkRunaways shows how long each takes with a whole budget.
func BenchmarkRunaways(b *testing.B) {
	for i, source := range runaways(b) {
		b.Run(fmt.Sprintf("line=%d/pcall=%v", i/2+1, i%2 == 1), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, failed := evaluate(b, New(), source, mostWork); !failed {
					b.Fatal("it has not failed")
				}
			}
		})
	}
}

// What a script is charged is part of the stored format, since it decides where a
// script that runs out of its budget stops.
func TestChargesStayTheSame(t *testing.T) {
	const source = `
		local t = {n = 0}
		for i = 1, 100 do t[i] = ('%d:%s'):format(i % 7, i ^ 0.5) t.n = t.n + #t[i] end
		table.sort(t, function(a, b) return a > b end)
		pcall(error, 'x')
		return cjson.decode(cjson.encode(t)).n .. table.concat(t):gsub('%d+', string.len):sub(1, 9) .. math.random(1000)`
	s := New()
	for range 2 {
		text, _ := evaluate(t, s, source, mostWork)
		if got, want := fmt.Sprint(text, " ", mostWork-s.budget.work, " ", mostMemory-s.budget.memory), "15501:1.14:1.599 51403 37707"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestScriptsLeaveNothingBehind(t *testing.T) {
	s := New()
	for _, source := range []string{
		"x = 1", "string = 1", "string.rep = 1", "rawset(_G, 'x', 1)", "rawset(math, 'pi', 3)", "setmetatable(table, {})",
		"table.insert(bit, 1)", "getmetatable('').__index = {}", "getmetatable(_G).__index = nil", "loadstring('x = 1')()", "function f() end",
	} {
		if text, _ := evaluate(t, s, source, mostWork); !strings.Contains(text, "Attempt to modify a readonly table") {
			t.Errorf("%s: got %q", source, text)
		}
	}
	for range 2 {
		const source = "local depth = cjson.encode_max_depth() cjson.encode_max_depth(1) return depth .. tostring({}) .. tostring(type)"
		if text, _ := evaluate(t, s, source, mostWork); text != "1000table: 0x00000001function: 0x00000002" {
			t.Errorf("got %q", text)
		}
	}
}

func TestSeriesAgreeWithPackageMath(t *testing.T) {
	s, random := New(), rand.New(rand.NewPCG(1, 2))
	for range 500 {
		x, y := math.Ldexp(random.NormFloat64(), random.IntN(12)-8), random.NormFloat64()
		s.Start(0)
		for name, pair := range map[string][2]float64{
			"exp": {exp(wide{x, 0}).high, math.Exp(x)}, "log": {logarithm(x*x, one), math.Log(x * x)},
			"sin": {sine(x, 0).high, math.Sin(x)}, "cos": {sine(x, 1).high, math.Cos(x)}, "atan2": {angle(y, x), math.Atan2(y, x)},
			"sinh": {hyperbolic(x, -1), math.Sinh(x)}, "tanh": {hyperbolicTangent(x), math.Tanh(x)}, "pow": {s.power(x*x, y), math.Pow(x*x, y)},
		} {
			if !(math.Abs(pair[0]-pair[1]) <= 1e-13*math.Abs(pair[1])) {
				t.Fatalf("%s of %v, %v is %v, want %v", name, x, y, pair[0], pair[1])
			}
		}
	}
}

func TestTableAgreesWithAMap(t *testing.T) {
	s, random := New(), rand.New(rand.NewPCG(3, 4))
	table, model := &Table{}, map[lua.LValue]lua.LValue{}
	for i := range 3000 {
		key := lua.LNumber(random.IntN(24) - 2)
		if random.IntN(3) == 0 {
			table.put(key, lua.LNil)
			delete(model, key)
		} else {
			table.put(key, lua.LNumber(i))
			model[key] = lua.LNumber(i)
		}
		// A walk may clear the key that it has reached.
		want, met := len(model), 0
		for key, value := s.next(table, lua.LNil); key != lua.LNil; key, value = s.next(table, key) {
			if model[key] != value || table.Get(key) != value {
				t.Fatalf("step %d: key %v has %v, want %v", i, key, value, model[key])
			}
			met++
			if random.IntN(100) == 0 {
				table.put(key, lua.LNil)
				delete(model, key)
			}
		}
		if met != want || table.at(len(table.list)+1) != lua.LNil {
			t.Fatalf("step %d: met %d of %d keys, and the length is %d", i, met, want, len(table.list))
		}
	}
}
