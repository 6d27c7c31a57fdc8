package core

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestAWaitForTheGateEndsWithItsContext(t *testing.T) {
	for _, alone := range []bool{false, true} {
		var g gate
		g.lock(true)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		if err := g.enter(ctx, alone); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("entering a gate that is held: %v", err)
		}
		cancel()
		g.leave(true)

		// The wait that was given up must not keep the gate.
		ctx, cancel = context.WithTimeout(t.Context(), time.Minute)
		if err := g.enter(ctx, true); err != nil {
			t.Errorf("entering a gate that is free: %v", err)
		}
		cancel()
	}
}
