package render

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func textOf(t *testing.T, p *Page, colour bool) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, p.WriteText(&out, colour))
	return out.String()
}

func TestSafe(t *testing.T) {
	assert.Equal(t, `µs 漢 "a\b"`, Safe(`µs 漢 "a\b"`))
	assert.Equal(t, `\x1b[2J\n\u009b\u202e\xff`, Safe("\x1b[2J\n\u009b\u202e\xff"))
}

func TestTextAlignsByWidthOnScreen(t *testing.T) {
	var p Page
	p.Heading("Title")
	p.Fact("a", "1")
	p.Fact("absent", "")
	p.Fact("long", "2")
	p.Table("No rows")
	table := p.Table("Name", "Unused", ">Time", "Note")
	table.Row(Text("漢字漢"), Cell{}, Text("1 µs"), Text("ok"))
	table.Row(Text("e\u0301"), Cell{}, Text("100 ms"))
	assert.Equal(t, "Title\na     1\nlong  2\n\nNAME      TIME  NOTE\n漢字漢    1 µs  ok\ne\u0301       100 ms\n", textOf(t, &p, false))
}

func TestOneLongNameDoesNotWidenItsColumn(t *testing.T) {
	var p Page
	table := p.Table("Name", "N")
	table.Row(Text(strings.Repeat("x", 200)), Text("1"))
	table.Row(Text("short"), Text("2"))
	assert.Contains(t, textOf(t, &p, false), "\nshort  2\n")
}

func TestTextSendsTheTerminalNothingButItsOwnColours(t *testing.T) {
	painted := regexp.MustCompile("\x1b\\[[0-9;]+m([^\x1b\n]*)\x1b\\[0m")
	trailing := regexp.MustCompile(" +\n")
	for seed := range uint64(16) {
		p := hostilePage(seed)
		plain := textOf(t, p, false)
		require.True(t, utf8.ValidString(plain), "seed %d", seed)
		require.False(t, strings.ContainsFunc(plain, func(c rune) bool { return c != '\n' && unsafe(c) }), "seed %d", seed)
		unpainted := painted.ReplaceAllString(textOf(t, p, true), "$1")
		require.Equal(t, trailing.ReplaceAllString(plain, "\n"), trailing.ReplaceAllString(unpainted, "\n"), "seed %d", seed)
	}
	var p Page
	p.Line(Bad, "failed")
	assert.Equal(t, "\x1b[1;31mfailed\x1b[0m\n", textOf(t, &p, true))
}

func TestSparkline(t *testing.T) {
	assert.Equal(t, "▁▂▃▄▅▆▇█", Sparkline([]float64{0, 1, 2, 3, 4, 5, 6, 7}, 20))
	assert.Equal(t, "▄▄", Sparkline([]float64{3, 3}, 20))
	assert.Equal(t, "▁×█", Sparkline([]float64{-math.MaxFloat64, math.NaN(), math.MaxFloat64}, 20))
	assert.Empty(t, Sparkline(nil, 20))
}

func TestASpikeSurvivesAnyWidth(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 0))
	for range 500 {
		values, width := make([]float64, 2+r.IntN(300)), 1+r.IntN(60)
		for i := range values {
			values[i] = 10 + r.Float64()
		}
		values[1+r.IntN(len(values)-1)] = 100
		line := Sparkline(values, width)
		require.Equal(t, min(width, len(values)), utf8.RuneCountInString(line))
		require.Equal(t, 1, strings.Count(line, "█"))
	}
}
