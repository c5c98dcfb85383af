//go:build unix

package runners

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSplitLineUsesAShellOnlyWhereOneIsNeeded(t *testing.T) {
	assert.Equal(t, []string{"go", "test", "-run", "^$", "-bench=a b", "", "./..."}, SplitLine(` go test -run '^$' -bench="a b" '' ./...`))
	for _, line := range []string{"A=1 ./bench", "make && ./bench", "./bench $N", "./bench *.dat", `./bench "$N"`, "./bench >out", "~/bench", `a b\ c`} {
		assert.Equal(t, []string{"sh", "-c", line}, SplitLine(line))
	}
	assert.Equal(t, []string{"sh", "-e", "-c", "a\nb"}, SplitLine("a\nb\n"))
}

// FuzzSplitLine holds a line that gets no shell to a plain reading of its quotes, with nothing in it that a shell would act on.
func FuzzSplitLine(f *testing.F) {
	f.Add(`go test -run '^$' -bench="a b"'c' '' ./...`)
	f.Add(`a "'" '"' $b`)
	f.Fuzz(func(t *testing.T, line string) {
		argv := SplitLine(line)
		line = strings.TrimSpace(line)
		if len(argv) > 2 && argv[len(argv)-1] == line {
			return
		}
		var words []string
		var quote byte
		for i, fresh := 0, true; i < len(line); i++ {
			c := line[i]
			if fresh && c != ' ' {
				words, fresh = append(words, ""), false
			}
			switch {
			case quote == 0 && c == ' ':
				fresh = true
			case quote == 0 && (c == '"' || c == '\''):
				quote = c
			case quote != 0 && c == quote:
				quote = 0
			default:
				acted := map[byte]string{0: "$`\\|&;<>()*?[]{}#~!\t\n", '"': "$`\\"}[quote]
				assert.Negative(t, strings.IndexByte(acted, c), line)
				words[len(words)-1] += line[i : i+1]
			}
		}
		assert.Zero(t, quote, line)
		assert.Equal(t, words, argv)
	})
}
