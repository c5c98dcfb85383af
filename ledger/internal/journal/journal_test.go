package journal

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
)

func TestALeaderCountsOnlyWhileAMajorityAnswersIt(t *testing.T) {
	led := func(leader string, silences ...time.Duration) bool {
		info := &jetstream.StreamInfo{Config: jetstream.StreamConfig{Replicas: len(silences) + 1}, Cluster: &jetstream.ClusterInfo{Leader: leader}}
		for _, silence := range silences {
			info.Cluster.Replicas = append(info.Cluster.Replicas, &jetstream.PeerInfo{Active: silence})
		}
		return fromLeader(info)
	}
	assert.True(t, led(""), "a lone replica needs no election")
	assert.True(t, led("n1", time.Second, time.Hour))
	assert.False(t, led("", time.Second, time.Second))
	assert.False(t, led("n1", 4*time.Second, 4*time.Second), "the others may have a new leader")
	assert.False(t, led("n1", 0, time.Hour), "zero is never")
	assert.False(t, led("n1", time.Second, time.Hour, time.Hour, time.Hour))
}

func mustOpen(t *testing.T, dir string) *Journal {
	t.Helper()
	j, err := Open(t.Context(), dir, nil, func(string) {})
	require.NoError(t, err)
	return j
}

func packOf(leaves ...string) *Pack {
	var p Pack
	for _, leaf := range leaves {
		p.Add([]byte(leaf))
	}
	p.EndBatch(events.Digest{1})
	return &p
}

func mustAppend(t *testing.T, j *Journal, leaves ...string) {
	t.Helper()
	_, err := j.Append(t.Context(), packOf(leaves...), 5)
	require.NoError(t, err)
}

func leavesOf(t *testing.T, j *Journal) (leaves []string) {
	t.Helper()
	require.NoError(t, j.Scan(t.Context(), Head{}, j.Head(), func(c *Commit) error {
		return c.Items(t.Context(), 1, c.Head.Position, func(item *Item) error {
			leaves = append(leaves, fmt.Sprint(item.Position, string(item.Leaf)))
			return nil
		})
	}))
	return leaves
}

func TestFragmentsThatAreNeverClosedMeanNothing(t *testing.T) {
	dir := t.TempDir()
	j := mustOpen(t, dir)
	mustAppend(t, j, "a")
	lost := packOf("lost")
	lost.endBlock()
	_, err := j.appendFragments(t.Context(), append(lost.blocks, lost.blocks...), 5)
	require.NoError(t, err)
	require.NoError(t, j.Close())

	j = mustOpen(t, dir)
	mustAppend(t, j, "b")
	assert.Equal(t, []string{"1a", "2b"}, leavesOf(t, j))
	assert.EqualValues(t, 4, j.Head().Sequence)
	require.NoError(t, j.Close())
}

func TestAnUnacknowledgedEntryIsFoundByRefresh(t *testing.T) {
	j := mustOpen(t, t.TempDir())
	mustAppend(t, j, "a")
	known := j.head
	mustAppend(t, j, "b")
	j.head = known

	_, err := j.Append(t.Context(), packOf("c"), 5)
	require.ErrorIs(t, err, ErrMoved)
	require.NoError(t, j.Refresh(t.Context()))
	mustAppend(t, j, "c")
	_, err = j.Append(t.Context(), packOf("d"), 4)
	assert.ErrorContains(t, err, "is dated before")
	assert.Equal(t, []string{"1a", "2b", "3c"}, leavesOf(t, j))
	require.NoError(t, j.Close())
}

// republished returns a store of three entries with two events each, whose
// messages were changed and published again, so that JetStream finds no fault.
func republished(t *testing.T, change func(messages [][]byte)) (dir string) {
	dir = t.TempDir()
	j := mustOpen(t, dir)
	var messages [][]byte
	for sequence := range uint64(3) {
		mustAppend(t, j, "first", "second")
		data, err := j.stream.get(t.Context(), sequence+1, 0)
		require.NoError(t, err)
		messages = append(messages, data)
	}
	require.NoError(t, j.Close())
	change(messages)

	require.NoError(t, os.Rename(filepath.Join(dir, "log"), filepath.Join(dir, "original")))
	s, err := openStream(t.Context(), filepath.Join(dir, "log"), true)
	require.NoError(t, err)
	defer s.close()
	require.NoError(t, s.create(t.Context()))
	for i, data := range messages {
		require.NoError(t, s.publish(t.Context(), resealed(data), uint64(i)))
	}
	return dir
}

func TestAChangedEntryIsFound(t *testing.T) {
	const inBody = headerSize + 4
	for _, c := range []struct {
		name     string
		change   func([][]byte)
		position uint64
		cause    string
	}{
		{"in the middle", func(m [][]byte) { m[1][inBody]++ }, 3, "is not the one that was written"},
		{"at the end", func(m [][]byte) { m[2][inBody]++ }, 5, "is not the one that was written"},
		{"with the chain mended", func(m [][]byte) {
			m[1][inBody]++
			hash := sha256.Sum256(resealed(m[1]))
			copy(m[2][7:], hash[:])
		}, 5, "is not the one that was written"},
		{"renumbered", func(m [][]byte) { m[1][54]++ }, 3, "is not the one that was written"},
		{"by another program's message", func(m [][]byte) { m[0] = []byte("hello") }, 1, "the log has a gap"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := republished(t, c.change)
			j := mustOpen(t, dir)
			require.NotNil(t, j.Damage())
			assert.Equal(t, c.position, j.Damage().Position)
			assert.Contains(t, j.Damage().Cause, c.cause)
			_, err := j.Append(t.Context(), packOf("more"), 5)
			assert.ErrorIs(t, err, j.Damage())
			require.NoError(t, j.Close())

			require.NoError(t, os.RemoveAll(filepath.Join(dir, "log")))
			require.NoError(t, os.Rename(filepath.Join(dir, "original"), filepath.Join(dir, "log")))
			j = mustOpen(t, dir)
			mustAppend(t, j, "more")
			assert.Len(t, leavesOf(t, j), 7)
			require.NoError(t, j.Close())
		})
	}
}

func TestANewerEntryIsRefusedByName(t *testing.T) {
	_, err := Open(t.Context(), republished(t, func(m [][]byte) { m[2][5] = 3 }), nil, func(string) {})
	assert.ErrorIs(t, err, events.ErrNewer)
	assert.ErrorContains(t, err, "has store format 3")
}

func TestManyReadersKeepTheConnection(t *testing.T) {
	j := mustOpen(t, t.TempDir())
	noise := make([]byte, 900<<10)
	_, _ = rand.Read(noise) // which never fails
	mustAppend(t, j, string(noise))
	var readers sync.WaitGroup
	for range 512 {
		readers.Go(func() { assert.NoError(t, j.Scan(t.Context(), Head{}, j.Head(), nil)) })
	}
	readers.Wait()
	mustAppend(t, j, "still there")
	assert.Len(t, leavesOf(t, j), 2)
}
