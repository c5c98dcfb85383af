package support_test

import (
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
