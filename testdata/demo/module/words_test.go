package words

import (
	"strings"
	"testing"
)

var text = strings.Repeat("the log is the only truth ", 30)

func BenchmarkCount(b *testing.B) {
	for b.Loop() {
		Count(text)
	}
}

func BenchmarkJoin(b *testing.B) {
	words := strings.Fields(text)
	for b.Loop() {
		Join(words)
	}
}
