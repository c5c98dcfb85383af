package child

import (
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// settings are those of our variables that hold no credential. Any other that starts with
// BENCHLEDGER_ counts as one, so that a new credential is withheld without being listed.
var settings = regexp.MustCompile(`^BENCHLEDGER_(AUTHOR|LOCK_TIMEOUT|PASS_ENV|PUBLIC_KEY|SERVER|SERVER_CA|SIDE|STORE)$`)

// anyToken also finds a token that is not the one in use, as when a job has one to read and one to write.
var anyToken = regexp.MustCompile(`blt_[a-z2-7]{12}_[a-z2-7]+`)

// IsCredential reports whether a variable's name is that of one of our credentials.
func IsCredential(name string) bool {
	name = strings.ToUpper(name) // as Windows reads it
	return strings.HasPrefix(name, "BENCHLEDGER_") && !settings.MatchString(name)
}

// WithoutCredentials returns env without our credentials, under their own names or any other.
// The result is never nil, which a command would take for the whole environment.
func WithoutCredentials(env []string) []string {
	var secrets []string
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		switch name {
		case "BENCHLEDGER_TOKEN", "BENCHLEDGER_SIGNING_KEY":
			secrets = append(secrets, strings.TrimSpace(value))
		case "BENCHLEDGER_NATS", "BENCHLEDGER_SERVER":
			if events.SafeURL(value) != value {
				secrets = append(secrets, value)
			}
		}
	}
	return slices.DeleteFunc(append([]string{}, env...), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return IsCredential(name) || anyToken.MatchString(value) || slices.ContainsFunc(secrets, func(secret string) bool {
			const shortest = 8 // anything shorter would be part of other values by chance
			return (secret != "" && value == secret) || (len(secret) >= shortest && strings.Contains(value, secret))
		})
	})
}
