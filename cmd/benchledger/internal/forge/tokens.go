package forge

import (
	"os"
	"regexp"
	"strconv"
	"strings"
)

// tokenVariable matches the variables in which the two services hand out tokens, and those that their own tools read.
var tokenVariable = regexp.MustCompile(`^((GITHUB|GH|GH_ENTERPRISE|GITHUB_ENTERPRISE|GITLAB|GL|INPUT)_\w*TOKEN|ACTIONS_\w*TOKEN|CI_\w*(TOKEN|PASSWORD|JWT\w*))$`)

var header = regexp.MustCompile(`(?i)^authorization:.*`)

// Withhold takes the services' tokens out of this process's environment, under any name, so that no command inherits
// one. It returns the variables with which git may still reach the remote.
func (j *Job) Withhold() (gitEnv []string) {
	const shortest = 8 // anything shorter would be part of other values by chance
	var secrets []string
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); tokenVariable.MatchString(name) {
			_ = os.Unsetenv(name) // the name is valid
			secrets = append(secrets, value)
		}
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		hidden := header.ReplaceAllString(value, "")
		for _, secret := range append(secrets, j.login) {
			if len(secret) >= shortest || (secret != "" && hidden == secret) {
				hidden = strings.ReplaceAll(hidden, secret, "hidden")
			}
		}
		if hidden != value {
			_ = os.Setenv(name, hidden)
		}
		if hidden != value && strings.HasPrefix(name, "GIT_") {
			gitEnv = append(gitEnv, pair)
		}
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	return append(gitEnv, j.gitLogin(count)...)
}
