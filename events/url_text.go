package events

import (
	"regexp"
	"strings"
)

var (
	// A URL ends at white space, unless quotes or a "user:" before the next "@" show that the space is in a password.
	urlInText = regexp.MustCompile(`'` + schemePattern + `[^'\n]*@\S*|"` + schemePattern + `[^"\n]*@\S*|` +
		schemePattern + `(?:[^\s/@:\[]*:\d*[^\d\s/@'",;)](?:[^\n@:]|:[^/\n@])*:?@)?\S*`)
	// A login ends at an "@" before the path, or at a later one if what stands before the path is no host and port.
	login = regexp.MustCompile(`^` + schemePattern + `(?:[^/?#]*@|[^/?#:\[]*:(?:\D|\d+[^\d/?#]).*@)`)
	// SSH takes a key, so a user's name alone is no secret there.
	sshUser = regexp.MustCompile(`^(?:(?:git\+)?ssh://[\w.-]+@|[\w.-]+@[\w.-]+:)[^@?#;]*$`)
)

// SafeText applies [SafeURL] to the URLs in a command or a message.
func SafeText(text string) string {
	return replaceURLs(text, func(url string) bool { return strings.ContainsAny(url, "@?#;") })
}

// SafeName is [SafeText] for text that identifies something, such as a benchmark. It changes only
// URLs that hold a login, since a query may be all that tells two benchmarks apart.
func SafeName(name string) string { return replaceURLs(name, login.MatchString) }

// SafeSource is [SafeURL] for a repository's address that another program wrote. It keeps the
// user of an SSH address, which is part of the identity of series.
func SafeSource(address string) string {
	if sshUser.MatchString(address) {
		return address
	}
	return SafeURL(address)
}

func replaceURLs(text string, unsafe func(url string) bool) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return urlInText.ReplaceAllStringFunc(text, func(match string) string {
		unquoted := strings.TrimLeft(match, `'"`)
		url := strings.TrimRight(unquoted, `'"),.:;>`)
		if !unsafe(url) {
			return match
		}
		return match[:len(match)-len(unquoted)] + SafeSource(url) + unquoted[len(url):]
	})
}
