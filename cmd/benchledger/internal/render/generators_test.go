package render

import (
	"math/rand/v2"
	"strings"
)

var hostilePieces = []string{
	"|", `\`, `\|`, "`", "```", "*", "**", "_", "~~", "$", "[", "](", ")", "![", "<", ">", "</details>", "<!--", "&", "&lt;",
	"@", "@team", "#", "#12", "me@example.org", "https://example.org", "www.example.org", "-", "+", "=", "=1+1", ",", `"`,
	"\n", "\r", "\t", " ", "\x1b[31m", "\x07", "\x7f", "\u009b", "\u202e", "\u2028", "\xff", "a", "Z", "7", "µ", "漢", "é",
}

func hostileText(r *rand.Rand, most int) string {
	var text strings.Builder
	for range r.IntN(most + 1) {
		text.WriteString(hostilePieces[r.IntN(len(hostilePieces))])
	}
	return text.String()
}

// hostilePage has every kind of block, at sizes from nothing to far beyond a Markdown page.
func hostilePage(seed uint64) *Page {
	r := rand.New(rand.NewPCG(seed, 0))
	size := [][3]int{{6, 5, 8}, {6, 3000, 8}, {600, 8, 40}, {30, 20, 600}}[seed%4]
	blocks, rows, pieces := size[0], size[1], size[2]
	cell := func() Cell { return Text(hostileText(r, pieces)).In(Style(r.IntN(int(Warn) + 1))) }
	var p Page
	for range 1 + r.IntN(blocks) {
		switch r.IntN(5) {
		case 0:
			p.Heading("%s", cell().Text)
		case 1:
			p.Line(cell().Style, "%s", cell().Text)
		case 2:
			p.Fact("name", cell().Text)
		default:
			table := p.Table("One", ">Two", "Three")
			table.Fold = hostileText(r, 2)
			for range r.IntN(rows) {
				table.Row(Text("row"), cell(), cell())
			}
		}
	}
	return &p
}
