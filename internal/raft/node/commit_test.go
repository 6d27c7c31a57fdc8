package node

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

func added(t *testing.T, c *committer, b *core.Batch) *proposal {
	t.Helper()
	p, err := c.add(b)
	must(t, err)
	return p
}

func TestBatchesShareTheNextEntry(t *testing.T) {
	c := newCommitter(time.Hour)
	defer c.close()
	first := added(t, c, &core.Batch{Time: 1})
	c.next()
	batches := []*core.Batch{{Time: 2}, {Time: 3}}
	second := added(t, c, batches[0])
	if added(t, c, batches[1]) != second || second == first || c.next() != nil {
		t.Fatal("the batches do not wait together for the entry under way")
	}
	if c.claim(bytes.Clone(first.entry)) != nil {
		t.Error("an entry with the same bytes was taken for this leader's own")
	}
	if c.claim(first.entry) != first || c.next() != second || !slices.Equal(second.batches, batches) {
		t.Fatal("the second proposal does not follow the first")
	}
	decoded, err := decodeEntry(second.entry)
	if err != nil || len(decoded) != 2 || decoded[0].Time != 2 || decoded[1].Time != 3 {
		t.Errorf("decoded %v, %v", decoded, err)
	}
	if _, err := decodeEntry(second.entry[:len(second.entry)-1]); err == nil {
		t.Error("an entry that is cut short was decoded")
	}
}

func TestFailedBatchIsNeverHandedToApply(t *testing.T) {
	for name, test := range map[string]struct {
		fail   func(*committer)
		queued error
	}{
		"timeout":    {func(*committer) { time.Sleep(time.Minute) }, errNotSent},
		"new leader": {(*committer).close, errNoLeader},
	} {
		synctest.Test(t, func(t *testing.T) {
			c := newCommitter(time.Second)
			sent := added(t, c, new(core.Batch))
			c.next()
			queued := added(t, c, new(core.Batch))
			test.fail(c)
			<-sent.done
			<-queued.done
			if !errors.Is(sent.err, errUncertain) || !errors.Is(queued.err, test.queued) {
				t.Errorf("%s: the errors are %v and %v", name, sent.err, queued.err)
			}
			if c.claim(sent.entry) != nil || c.next() != nil {
				t.Errorf("%s: a batch goes on after its caller has had an error", name)
			}
		})
	}
}

func TestClaimedBatchIsNeverFailed(t *testing.T) {
	c := newCommitter(time.Hour)
	p := added(t, c, new(core.Batch))
	c.claim(c.next().entry)
	c.expire(p)
	c.close()
	select {
	case <-p.done:
		t.Error("the caller got its batch back while it was being applied")
	default:
	}
}

func TestReadNeedsFreshAnswersFromAMajorityOfVoters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		members := []raft.Server{{ID: "a"}, {ID: "b"}, {ID: "c"}, {ID: "new", Suffrage: raft.Nonvoter}}
		c := newConfirmer()
		go c.run(t.Context(), "a", func() []raft.Server { return members }, func() {})
		expect := func(read <-chan struct{}, want bool, when string) {
			t.Helper()
			synctest.Wait()
			got := false
			select {
			case <-read:
				got = true
			default:
			}
			if got != want {
				t.Errorf("%s: confirmed is %v", when, got)
			}
		}
		before := c.round.Load()
		first := c.ask()
		expect(first, false, "with no answer")
		c.ack("b", before)
		expect(first, false, "with an answer to an earlier message")
		c.ack("new", before+1)
		expect(first, false, "with the answer of a member that has no vote")

		second := c.ask()
		c.ack("c", before+1)
		expect(first, true, "with a voter's answer")
		expect(second, false, "with an answer from before this read")
		c.ack("b", before+2)
		expect(second, true, "with an answer from after it")
	})
}
