package compat_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

func TestFloatIncrementsHaveTheDigitsOfRedis(t *testing.T) {
	ours := newSession(t)
	ours.expect("HINCRBYFLOAT h f 0.1", `"0.1"`)
	ours.expect("HINCRBYFLOAT h f 0.2", `"0.3"`)
	if runtime.GOARCH != "amd64" {
		t.Skip("Redis has another long double on this machine")
	}
	numbers := strings.Fields(`0 -0 .5 5. +1 1e-18 5e-18 -5e-18 6e-18 1e400 -1e400 1e4932 1.18e4932 1.19e4932 1e4933 1e-4940 2e-4951 1e-4951 1e-5000
		0x10 0x1.8p1 0X1P-16445 0x1p16383 0x1p16384 0xep99999999 010 0b1 1/2 1_0 1e 1e999999999 1e-999999999 0e999999999999999999999
		1e99999999999999999999 inf -Infinity nan 18446744073709551615 18446744073709551617 18446744073709551619`)
	numbers = append(numbers, "", " 1", "1 ", "1."+strings.Repeat("3", 5117), "1."+strings.Repeat("3", 5118), "0."+strings.Repeat("0", 5000)+"1e5001")
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		numbers = append(numbers, fmt.Sprintf("%d.%de%d", random.IntN(2000)-1000, random.Uint64()>>random.IntN(64), random.IntN(40)-22))
	}
	redis := servertest.Dial(t, redistest.Start(t))
	for _, number := range numbers {
		other := numbers[random.IntN(len(numbers))]
		for _, command := range [][]string{
			{"DEL", "n"}, {"HINCRBYFLOAT", "n", "f", number}, {"HINCRBYFLOAT", "n", "f", number},
			{"HSET", "n", "f", number}, {"HINCRBYFLOAT", "n", "f", other},
		} {
			if got, want := ours.Do(command...), redis.Do(command...); got.Raw != want.Raw {
				t.Errorf("%.40q with %.40q\n ours: %.80q\nRedis: %.80q", command, number, got.Raw, want.Raw)
			}
		}
	}
}
