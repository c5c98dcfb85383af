package render

import (
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"
	"unicode"
)

// maxMarkdown is the most bytes that a page takes as Markdown, so that it fits in
// a comment on a pull request.
const maxMarkdown = 59_000

// maxMarkdownText is the most characters of any one name or line.
const maxMarkdownText = 400

// WriteMarkdown writes the page as GitHub-flavoured Markdown. If it would be too
// long, tables lose their last rows and say so; the first tables keep most.
func (p *Page) WriteMarkdown(out io.Writer) error {
	const tableReserve, closing = 1500, "… and more that does not fit here.\n"
	fixed := make([]string, len(p.blocks))
	room := maxMarkdown - len(closing)
	for i, b := range p.blocks {
		fixed[i] = b.markdown()
		if b.table != nil && len(b.table.rows) > 0 {
			room -= tableReserve
		}
		room -= len(fixed[i])
	}
	var page strings.Builder
	folds := 0
	for i, b := range p.blocks {
		text := fixed[i]
		if b.table != nil && len(b.table.rows) > 0 {
			text = b.table.markdown(max(0, room) + tableReserve)
			room -= len(text) - tableReserve
		}
		if page.Len()+len(text) > maxMarkdown-len(closing) {
			page.WriteString(closing)
			break
		}
		page.WriteString(text)
		if b.folds {
			folds++
		}
	}
	_, err := io.WriteString(out, strings.TrimRight(page.String(), "\n")+"\n"+strings.Repeat("\n</details>\n", folds))
	return err
}

// markdown renders all but a table.
func (b block) markdown() string {
	switch {
	case b.table != nil:
		return ""
	case b.markup != "":
		return b.markup + "\n\n"
	case b.heading:
		return "### " + escapeMarkdown(b.line.Text) + "\n\n"
	case b.facts == nil:
		return markdownCell(b.line) + "\n\n"
	}
	var list strings.Builder
	for _, f := range b.facts {
		fmt.Fprintf(&list, "- **%s:** %s\n", escapeMarkdown(f[0]), escapeMarkdown(f[1]))
	}
	return list.String() + "\n"
}

func (t *Table) markdown(room int) string {
	const tail = 80 // the note on rows left out, and the end of the fold
	var out strings.Builder
	if t.Fold != "" {
		fmt.Fprintf(&out, "<details><summary>%s</summary>\n\n", html.EscapeString(Safe(t.Fold)))
	}
	columns := t.columns()
	line := func(cell func(column) string) string {
		var line strings.Builder
		for _, c := range columns {
			line.WriteString("| " + cell(c) + " ")
		}
		return line.String() + "|\n"
	}
	out.WriteString(line(func(c column) string { return escapeMarkdown(c.title) }))
	out.WriteString(line(column.alignment))
	for i, row := range t.rows {
		text := line(func(c column) string { return markdownCell(row[c.index]) })
		if out.Len()+len(text)+tail > room {
			fmt.Fprintf(&out, "\n… and %d more rows.\n", len(t.rows)-i)
			break
		}
		out.WriteString(text)
	}
	if t.Fold != "" {
		out.WriteString("\n</details>\n")
	}
	return out.String() + "\n"
}

func (c column) alignment() string {
	if c.right {
		return "--:"
	}
	return "---"
}

func markdownCell(c Cell) string {
	// A code span in a table has no sure way to hold a backtick or a bar.
	if c.Style == Code && c.Text != "" && len(c.Text) <= maxMarkdownText && !strings.ContainsAny(c.Text, "`|") {
		return "`" + Safe(c.Text) + "`"
	}
	text := escapeMarkdown(c.Text)
	if text != "" && (c.Style == Bad || c.Style == Bold) {
		return "**" + text + "**"
	}
	return text
}

var emojiName = regexp.MustCompile(`^[a-z0-9_+-]+:($|[^:])`)

// mailDomain tells me@example.org, which would be linked, from sort@1.0.0.
var mailDomain = regexp.MustCompile(`^[\w.-]*\.[\w.-]*[a-zA-Z]`)

// escapeMarkdown leaves no markup, link, mention or cell border in s, while
// keeping names such as parse_json/size=10 readable in the source.
func escapeMarkdown(s string) string {
	runes := []rune(strings.TrimSpace(Safe(s)))
	if len(runes) > maxMarkdownText {
		runes = append(runes[:maxMarkdownText], '…')
	}
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	for i, c := range runes {
		before := string(runes[max(0, i-3):i])
		switch {
		case c == '<' || c == '>' || c == '&':
			out.WriteString(html.EscapeString(string(c)))
		case c == '#' && (inWord(i+1) || !inWord(i-1)),
			c == '@' && inWord(i+1) && (!inWord(i-1) || mailDomain.MatchString(string(runes[i+1:]))):
			out.WriteString(`\` + string(c) + "&#8203;") // a backslash alone does not stop a mention or a link
		case c == ':' && !inWord(i-1) && emojiName.MatchString(string(runes[i+1:min(len(runes), i+40)])):
			out.WriteString(":&#8203;")
		case strings.ContainsRune("\\`*[]|~$", c),
			c == '_' && (!inWord(i-1) || !inWord(i+1)),
			c == ':' && i+1 < len(runes) && runes[i+1] == '/',
			c == '.' && strings.EqualFold(before, "www"),
			c == '/' && i == 0, // a quick action on GitLab
			(c == '-' || c == '+') && i == 0 && !inWord(1):
			out.WriteString(`\` + string(c))
		default:
			out.WriteRune(c)
		}
	}
	return out.String()
}
