package render

import (
	"fmt"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func markdownOf(t *testing.T, p *Page) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, p.WriteMarkdown(&out))
	return out.String()
}

func TestMarkdownPage(t *testing.T) {
	var p Page
	p.Heading("Run %d", 7)
	p.Fact("suite", "codec")
	table := p.Table("Name", "Unused", ">Time")
	table.Fold = "a <b>"
	table.Row(Text("slow").In(Bad), Cell{}, Text("2 s"))
	assert.Equal(t, "### Run 7\n\n- **suite:** codec\n\n<details><summary>a &lt;b&gt;</summary>\n\n"+
		"| Name | Time |\n| --- | --: |\n| **slow** | 2 s |\n\n</details>\n", markdownOf(t, &p))
}

func TestEscapeMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"parse_json/size=10": "parse_json/size=10",
		"sort@1.0.0":         "sort@1.0.0",
		"CPU @ 2.00GHz":      "CPU @ 2.00GHz",
		"C# code":            "C# code",
		"-5.4%":              "-5.4%",
		"- item":             `\- item`,
		"_a_ *b*":            `\_a\_ \*b\*`,
		"a|b\nc":             `a\|b\\nc`,
		"<img src=x>":        "&lt;img src=x&gt;",
		"[a](https://b)":     `\[a\](https\://b)`,
		"@team":              `\@&#8203;team`,
		"me@example.org":     `me\@&#8203;example.org`,
		":smile: a::b::c":    ":&#8203;smile: a::b::c",
		"owner/repo#12":      `owner/repo\#&#8203;12`,
	} {
		assert.Equal(t, want, escapeMarkdown(text))
	}
}

var (
	backslashed = regexp.MustCompile(`\\[[:punct:]]`)
	entity      = regexp.MustCompile(`&(lt|gt|amp|#8203|#34|#39);`)
	liveMarkup  = regexp.MustCompile("[][<>&|*`~$\\\\]|://|(?i:www\\.)|(^|\\s)[@_]\\w|#\\d")
)

// inert replaces what Markdown shows as a plain character.
func inert(markdown string) string {
	return entity.ReplaceAllString(backslashed.ReplaceAllString(markdown, "·"), "·")
}

func TestEscapedTextIsInertAndReadsTheSame(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		text := hostileText(r, 12)
		escaped := escapeMarkdown(text)
		require.NotRegexp(t, liveMarkup, inert(escaped), "%q", text)
		shown := html.UnescapeString(backslashed.ReplaceAllStringFunc(escaped, func(pair string) string { return pair[1:] }))
		require.Equal(t, strings.TrimSpace(Safe(text)), strings.ReplaceAll(shown, "\u200b", ""))
	}
}

func TestMarkdownStaysUnderItsCapAndKeepsItsStructure(t *testing.T) {
	fold := regexp.MustCompile(`^<details><summary>[^<>]*</summary>$`)
	var cut int
	for seed := range uint64(120) {
		out := markdownOf(t, hostilePage(seed))
		require.LessOrEqual(t, len(out), maxMarkdown, "seed %d", seed)
		require.True(t, utf8.ValidString(out), "seed %d", seed)
		if strings.Contains(out, "… and ") {
			cut++
		}
		var folded bool
		var borders int
		for line := range strings.SplitSeq(out, "\n") {
			require.Equal(t, Safe(line), line, "seed %d", seed)
			switch {
			case fold.MatchString(line) || line == "</details>":
				require.Equal(t, folded, line == "</details>", "seed %d", seed)
				folded = !folded
			case strings.ContainsAny(line, "<>"):
				require.Fail(t, "raw HTML", "seed %d: %s", seed, line)
			case !strings.HasPrefix(line, "|"):
				borders = 0
			case borders == 0:
				borders = strings.Count(line, "|")
			default:
				require.Equal(t, borders, strings.Count(backslashed.ReplaceAllString(line, ""), "|"), "seed %d: %s", seed, line)
			}
		}
		require.False(t, folded, "seed %d", seed)
	}
	assert.Greater(t, cut, 20, "too few pages reached the cap")
}

func TestLongMarkdownKeepsTheFirstRowsAndWhatFollows(t *testing.T) {
	var p Page
	worst, rest := p.Table("Worst"), p.Table("Rest")
	for i := range 10_000 {
		worst.Row(Textf("worst %d", i))
		rest.Row(Textf("rest %d", i))
	}
	p.Line(Plain, "The end.")
	out := markdownOf(t, &p)
	kept := strings.Count(out, "| worst ")
	assert.Greater(t, kept, 3000)
	assert.Contains(t, out, fmt.Sprintf("| worst %d |\n\n… and %d more rows.\n", kept-1, 10_000-kept))
	assert.Contains(t, out, "| rest 0 |")
	assert.True(t, strings.HasSuffix(out, "The end.\n"))
}
