package core

import (
	"context"
	"sync"
)

// A gate is held by many or by one alone. Those who hold it may be waiting for a
// cluster, so a context can end the wait for it.
type gate struct{ mu sync.RWMutex }

// enter holds the gate, unless it returns ctx's error.
func (g *gate) enter(ctx context.Context, alone bool) error {
	if ctx.Done() == nil {
		g.lock(alone)
		return nil
	}
	if !alone && g.mu.TryRLock() {
		return nil
	}
	entered := make(chan struct{})
	go func() {
		g.lock(alone)
		select {
		case entered <- struct{}{}:
		case <-ctx.Done():
			g.leave(alone)
		}
	}()
	select {
	case <-entered:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gate) lock(alone bool) {
	if alone {
		g.mu.Lock()
	} else {
		g.mu.RLock()
	}
}

func (g *gate) leave(alone bool) {
	if alone {
		g.mu.Unlock()
	} else {
		g.mu.RUnlock()
	}
}
