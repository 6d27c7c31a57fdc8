package main

import "testing"

func TestConnectionsThatFit(t *testing.T) {
	for _, c := range []struct{ maxClients, descriptors, resp, http int }{
		{10_000, 1 << 20, 10_000, 10_000},
		{10_000, 16_384, 10_000, 6336},
		{10_000, 1024, 960, 16},
		{10_000, 20, 1, 16},
		{2, 1024, 2, 16},
	} {
		if resp, http := connectionsThatFit(c.maxClients, c.descriptors); resp != c.resp || http != c.http {
			t.Errorf("%+v: got %d for RESP and %d for HTTP", c, resp, http)
		}
	}
}
