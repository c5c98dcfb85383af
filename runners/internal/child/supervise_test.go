//go:build unix

package child

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLimitKillsWhatLeftTheGroup(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("setsid is not installed")
	}
	ready := filepath.Join(t.TempDir(), "ready")
	held, holder, err := os.Pipe()
	require.NoError(t, err)
	cmd := Shell(`sleep 600 & setsid sh -c 'echo going >&2; : >"$READY"; sleep 600' & wait`)
	cmd.Env, cmd.Stdout = append(os.Environ(), "READY="+ready), holder
	wait, err := Start(t.Context(), cmd, Limits{Overdue: func() bool {
		_, err := os.Stat(ready)
		return err == nil
	}})
	require.NoError(t, err)
	require.NoError(t, holder.Close())
	end := wait()
	assert.ErrorIs(t, end.Stopped, ErrTime)
	assert.Equal(t, []string{"going"}, end.Output)
	_, err = io.ReadAll(held) // returns once no process holds the pipe
	assert.NoError(t, err)
}
