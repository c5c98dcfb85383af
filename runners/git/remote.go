package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// Remote names a branch of another repository.
type Remote struct {
	// Name is that of one of the checkout's remotes, or a URL, or a path.
	Name, Branch string
	// Checkout is the top of the checkout whose settings count. It is empty outside one.
	Checkout string
	// Env has more variables for git's own processes.
	Env []string
	// Prompt lets git ask for a login.
	Prompt bool
}

// String names the branch without any login.
func (r Remote) String() string {
	return fmt.Sprintf("branch %s of %s", r.Branch, events.SafeSource(r.Name))
}

// mirrorRemote is what a mirror calls its remote, so that no URL is in a command line.
const mirrorRemote = "benchledger-mirrored"

type setting struct{ key, value string }

var (
	// transportSetting matches the settings that say how to reach a remote, or who commits.
	transportSetting = regexp.MustCompile(`^((http|credential|url|ssh|protocol|safe|user)\.|core\.(sshcommand|askpass|gitproxy)$)`)
	remoteSetting    = []string{"url", "pushurl", "proxy", "proxyauthmethod", "uploadpack", "receivepack", "vcs"}
	// checkoutVariable matches the variables that would lead git from the mirror to another repository.
	checkoutVariable = regexp.MustCompile(`^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|SHALLOW_FILE|GRAFT_FILE|CONFIG|CONFIG_COUNT|CONFIG_PARAMETERS)=`)
)

// access is how git reaches a remote from a repository other than the checkout.
type access struct {
	// url has no login.
	url, objectFormat string
	env               []string
}

// access gathers the settings that git would use in the checkout. They may hold logins, so they go
// into the environment and never into a file.
func (r Remote) access(ctx context.Context) (a access, err error) {
	if _, err := output(command(ctx, "", "check-ref-format", "refs/heads/"+r.Branch)); err != nil {
		return a, cmp.Or(ctx.Err(), notInstalled(err), fmt.Errorf("%q cannot be the name of a branch", r.Branch))
	}
	given := append(os.Environ(), r.Env...)
	all, err := settings(ctx, r.Checkout, given)
	if err != nil {
		return a, err
	}
	a.env = slices.DeleteFunc(given, checkoutVariable.MatchString)
	everywhere, err := settings(ctx, r.Checkout, append(slices.Clone(a.env), "GIT_DIR="+os.DevNull))
	if err != nil {
		return a, err
	}
	var own []setting
	a.objectFormat = "sha1"
	for _, s := range all {
		name, ofRemote := strings.CutPrefix(s.key, "remote."+r.Name+".")
		switch i := slices.Index(everywhere, s); {
		case ofRemote && slices.Contains(remoteSetting, name):
			own = append(own, setting{"remote." + mirrorRemote + "." + name, s.value})
			if name == "url" && a.url == "" {
				a.url = located(s.value, r.Checkout)
			}
		case s.key == "extensions.objectformat":
			a.objectFormat = s.value
		case i >= 0: // git reads it again, and a header must not be sent twice
			everywhere = slices.Delete(everywhere, i, i+1)
		case transportSetting.MatchString(s.key):
			own = append(own, s)
		}
	}
	if a.url == "" {
		a.url = located(r.Name, "")
		if a.url == r.Name && !strings.ContainsAny(r.Name, `:/\`) {
			return a, fmt.Errorf("there is no remote %q here; give a remote's name or a URL with --remote", r.Name)
		}
		own = append(own, setting{"remote." + mirrorRemote + ".url", a.url})
	}
	a.url = events.SafeURL(a.url)
	own = append(own, setting{"core.hooksPath", os.DevNull}, setting{"core.fsmonitor", "false"}, setting{"gc.auto", "1000"},
		setting{"gc.autoDetach", "false"}, setting{"maintenance.autoDetach", "false"})
	a.env = append(a.env, "LC_ALL=C", "GIT_CONFIG_COUNT="+strconv.Itoa(len(own)))
	for i, s := range own {
		a.env = append(a.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	if !r.Prompt {
		a.env = append(a.env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never")
	}
	return a, nil
}

func notInstalled(err error) error {
	if strings.Contains(err.Error(), "executable file not found") {
		return fmt.Errorf("the git program is needed: %w", err)
	}
	return nil
}

// located makes the path of a repository on this machine absolute, and leaves any other address as it is.
func located(address, from string) string {
	path, err := filepath.Abs(filepath.Join(from, address))
	if _, missing := os.Stat(path); err != nil || missing != nil || filepath.IsAbs(address) {
		return address
	}
	return path
}

func settings(ctx context.Context, dir string, env []string) (all []setting, err error) {
	cmd := command(ctx, dir, "config", "--list", "-z")
	cmd.Env = env
	out, err := output(cmd)
	for entry := range strings.SplitSeq(out, "\x00") {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		all = append(all, setting{key, value})
	}
	return all, err
}
