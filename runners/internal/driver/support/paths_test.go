package support_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/runners/internal/driver/support"
)

func TestMover(t *testing.T) {
	move := support.Mover(support.Move{From: "/app/build", To: "/out"}, support.Move{From: "/app", To: "/app/.git/tree"})
	for text, want := range map[string]string{
		"/app":                     "/app/.git/tree",
		"--data=/app/build/a":      "--data=/out/a",
		"-I/app/a -isystem /app/b": "-I/app/.git/tree/a -isystem /app/.git/tree/b",
		"/app:/app/build;/app/app": "/app/.git/tree:/out;/app/.git/tree/app",
		"/app/builder":             "/app/.git/tree/builder",
		"/apple /opt/app src/app":  "/apple /opt/app src/app",
	} {
		assert.Equal(t, want, move(text))
	}
}

// FuzzMover takes any bytes for a folder, as a checkout's name or CMake's cache may have them.
func FuzzMover(f *testing.F) {
	f.Add("/home/a", "-I/home/a/include:/home/ab")
	f.Add("/home/caf\xe9", "/home/caf\xe8")
	f.Add("", "a b")
	f.Fuzz(func(t *testing.T, from, text string) {
		move := support.Mover(support.Move{From: from, To: "/tree"})
		if from == "" || !strings.Contains(text, from) && !strings.Contains(text, support.Real(from)) {
			assert.Equal(t, text, move(text))
		}
		if strings.HasPrefix(from, "/") {
			assert.True(t, strings.HasPrefix(move(from+"/a"), "/tree"))
		}
	})
}
