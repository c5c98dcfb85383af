package events

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Token makes a name fit where white space is not allowed, by percent-encoding
// white space, "%", NUL and bytes that are not UTF-8. [Untoken] undoes it,
// unless the name was not UTF-8.
func Token(name string) string {
	if isGraphicASCII(name) && !strings.Contains(name, "%") {
		return name
	}
	var out strings.Builder
	for len(name) > 0 {
		c, size := utf8.DecodeRuneInString(name)
		if c == '%' || c == 0 || isSpace(c) || (c == utf8.RuneError && size == 1) {
			for _, b := range []byte(name[:size]) {
				fmt.Fprintf(&out, "%%%02X", b)
			}
		} else {
			out.WriteString(name[:size])
		}
		name = name[size:]
	}
	return out.String()
}

// Untoken returns the name that [Token] encoded. A token that Token cannot have
// made, such as another producer's "100%", comes back unchanged.
func Untoken(token string) string {
	if !strings.Contains(token, "%") {
		return token
	}
	name, err := url.PathUnescape(token)
	if err != nil || !utf8.ValidString(name) || Token(name) != token {
		return token
	}
	return name
}

// isSpace covers what \s matches in Go, ECMAScript and Python, since a
// consumer's schema validator may use any of them.
func isSpace(c rune) bool {
	return unicode.IsSpace(c) || c == '\uFEFF' || (c >= 0x1c && c <= 0x1f)
}
