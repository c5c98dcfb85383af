package events

import (
	"regexp"
	"strings"
)

// hiddenHost stands for a host that cannot be told from a secret.
const hiddenHost = "hidden.invalid"

const schemePattern = `[a-zA-Z][\w+.-]*://`

var (
	leadingScheme = regexp.MustCompile(`^\s*` + schemePattern)
	nextInList    = regexp.MustCompile(`,\s*` + schemePattern)
	hostAndPort   = regexp.MustCompile(`^(\[[^\]]*\]|[^:/]*)(:\d*)?([/,]|\s*$)`)
	gitAtHost     = regexp.MustCompile(`^git@[\w.-]+:`)
)

// SafeURL returns a URL without its user, password, query and fragment, so that it may be shown or
// recorded. It also takes a comma-separated list of URLs, and an address without a scheme, such as
// git@example.org:a/b.git.
//
// It does not parse, since a password that was not escaped may hold any character: all up to the last
// "@" goes. Where the host cannot be told from a secret, "hidden.invalid" stands in its place.
func SafeURL(address string) string {
	first, others := address, ""
	if at := nextInList.FindStringIndex(address); at != nil {
		first, others = address[:at[0]], address[at[0]+1:]
	}
	scheme := leadingScheme.FindString(first)
	place, hasQuery := withoutSecrets(strings.TrimSpace(scheme), first[len(scheme):])
	if others == "" || hasQuery { // what follows a query may be part of it
		return scheme + place
	}
	return scheme + place + "," + SafeURL(others)
}

// withoutSecrets returns the host and path in rest, which is what follows the scheme.
func withoutSecrets(scheme, rest string) (place string, hasQuery bool) {
	isPlace := func(s string) bool { return scheme == "" || hostAndPort.MatchString(s) }
	start := strings.LastIndexByte(rest, '@') + 1
	switch {
	case scheme == "file://" && strings.HasPrefix(rest, "/"):
		start = 0
	case scheme == "" && gitAtHost.MatchString(rest): // this user has no password, so a later "@" is in the path
		start = len("git@")
	}
	for part := range strings.SplitSeq(rest[:start], "@") {
		// Either the password holds a "?" or the query an "@", and each reading shows the other's secret.
		if before, found := cutQuery(part); found && isPlace(before) {
			return hiddenHost, true
		}
	}
	place, hasQuery = cutQuery(rest[start:])
	if !isPlace(place) { // such as a user and password with no host after them
		return hiddenHost, true
	}
	return place, hasQuery
}

// cutQuery also cuts at ";", after which database drivers take a password.
func cutQuery(s string) (before string, found bool) {
	if i := strings.IndexAny(s, "?#;"); i >= 0 {
		return s[:i], true
	}
	return s, false
}
