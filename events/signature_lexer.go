package events

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// lexer splits a signature into words, quoted strings, "->" and single marks.
// After the first error it yields only the end, so the parser needs no checks.
type lexer struct {
	src   string
	token string // "" at the end
	start int    // offset of token
	seen  []string
	err   error
}

func (l *lexer) failf(format string, args ...any) { l.failAt(l.start, format, args...) }

func (l *lexer) failAt(offset int, format string, args ...any) {
	if l.err == nil {
		before := l.src[:offset]
		line := strings.Count(before, "\n") + 1
		column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
		l.err = fmt.Errorf("line %d, column %d: %s", line, column, fmt.Sprintf(format, args...))
	}
	l.token = ""
}

func (l *lexer) expected(what string) {
	if l.token == "" {
		l.failf("expected %s, but the signature ends", what)
	}
	l.failf("expected %s, not %.40q", what, l.token)
}

// next consumes the current token and returns it.
func (l *lexer) next() string {
	token := l.token
	if l.err != nil {
		return ""
	}
	if token != "" {
		l.seen = append(l.seen, token)
	}
	rest := strings.TrimLeftFunc(l.src[l.start+len(token):], isSpace)
	for strings.HasPrefix(rest, "//") {
		_, rest, _ = strings.Cut(rest, "\n")
		rest = strings.TrimLeftFunc(rest, isSpace)
	}
	l.start = len(l.src) - len(rest)
	l.token = rest[:tokenLength(rest)]
	return token
}

func tokenLength(s string) int {
	if n := len(s) - len(strings.TrimLeftFunc(s, isWordRune)); n > 0 {
		return n
	}
	if strings.HasPrefix(s, "->") {
		return 2
	}
	if strings.HasPrefix(s, `"`) {
		for i := 1; i < len(s) && s[i] != '\n'; i++ {
			if s[i] == '"' {
				return i + 1
			}
			if s[i] == '\\' {
				i++
			}
		}
	}
	_, size := utf8.DecodeRuneInString(s)
	return size
}

func isWordRune(c rune) bool {
	return c == '_' || isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')
}

func isDigit(c rune) bool { return c >= '0' && c <= '9' }

func (l *lexer) accept(token string) bool {
	if l.token != token {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(token string) {
	if !l.accept(token) {
		l.expected(fmt.Sprintf("%q", token))
	}
}

func (l *lexer) atInteger() bool { return l.token != "" && strings.TrimFunc(l.token, isDigit) == "" }

func (l *lexer) ident(what string) string {
	if l.token == "" || !isWordRune(rune(l.token[0])) || isDigit(rune(l.token[0])) {
		l.expected(what)
	}
	return l.next()
}

// label reads a spec's name or version, which may hold hyphens, dots and pluses.
func (l *lexer) label(what string) string {
	if l.token == "" || !isWordRune(rune(l.token[0])) {
		l.expected(what)
		return ""
	}
	rest := l.src[l.start:]
	l.token = rest[:len(rest)-len(strings.TrimLeftFunc(rest, func(c rune) bool {
		return isWordRune(c) || c == '-' || c == '.' || c == '+'
	}))]
	return l.next()
}

// comma accepts a comma. A trailing one, before one of ends, is left out of the
// canonical form.
func (l *lexer) comma(ends ...string) bool {
	if !l.accept(",") {
		return false
	}
	if slices.Contains(ends, l.token) {
		l.seen = l.seen[:len(l.seen)-1]
	}
	return true
}

// list reads comma-separated items up to and including end.
func (l *lexer) list(end string, item func()) {
	for l.err == nil && l.token != end {
		item()
		if !l.comma(end) {
			break
		}
	}
	if !l.accept(end) {
		l.expected(fmt.Sprintf("%q or %q", ",", end))
	}
}
