package sandbox

import (
	"fmt"
	"math"
	"math/bits"

	lua "github.com/yuin/gopher-lua"
)

// openBit adds LuaBitOp, which works on 32 bits and gives signed results.
func (s *Sandbox) openBit() {
	s.AddLibrary("bit", s.functions(map[string]Func{
		"tobit":   mapsBits(func(x uint32) uint32 { return x }),
		"bnot":    mapsBits(func(x uint32) uint32 { return ^x }),
		"bswap":   mapsBits(bits.ReverseBytes32),
		"band":    foldsBits(func(a, b uint32) uint32 { return a & b }),
		"bor":     foldsBits(func(a, b uint32) uint32 { return a | b }),
		"bxor":    foldsBits(func(a, b uint32) uint32 { return a ^ b }),
		"lshift":  shiftsBits(func(x uint32, n int) uint32 { return x << n }),
		"rshift":  shiftsBits(func(x uint32, n int) uint32 { return x >> n }),
		"arshift": shiftsBits(func(x uint32, n int) uint32 { return uint32(int32(x) >> n) }),
		"rol":     shiftsBits(bits.RotateLeft32),
		"ror":     shiftsBits(func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }),
		"tohex":   bitsToHex,
	}))
}

func (s *Sandbox) bitsArg(n int) uint32 { return uint32(Truncate(math.RoundToEven(s.NumberArg(n)))) }

func (s *Sandbox) returnBits(x uint32) int { return s.Return(lua.LNumber(int32(x))) }

func mapsBits(f func(uint32) uint32) Func {
	return func(s *Sandbox) int { return s.returnBits(f(s.bitsArg(1))) }
}

func foldsBits(f func(a, b uint32) uint32) Func {
	return func(s *Sandbox) int {
		x := s.bitsArg(1)
		for n := 2; n <= s.ArgCount(); n++ {
			x = f(x, s.bitsArg(n))
		}
		return s.returnBits(x)
	}
}

func shiftsBits(f func(x uint32, n int) uint32) Func {
	return func(s *Sandbox) int { return s.returnBits(f(s.bitsArg(1), int(s.bitsArg(2)%32))) }
}

func bitsToHex(s *Sandbox) int {
	const allDigits = 8
	format, digits := "%08x", s.optionalInt(2, allDigits)
	if digits < 0 {
		format, digits = "%08X", -digits
	}
	s.Work(numberWork)
	return s.Return(s.NewString(fmt.Appendf(nil, format, s.bitsArg(1))[max(allDigits-digits, 0):]))
}
