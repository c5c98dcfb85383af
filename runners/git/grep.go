package git

import (
	"context"
	"strings"
)

// Grep returns the files below the current folder, but for ignored ones, that match a glob and have a line that matches an extended regular expression.
func Grep(ctx context.Context, expression string, globs ...string) ([]string, error) {
	out, err := lookup(command(ctx, "", append([]string{"grep", "--untracked", "-I", "-l", "-z", "-E", "-e", expression, "--"}, globs...)...))
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}
