package git

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
)

var urlLogin = regexp.MustCompile(`^(https?://)[^/]*@`)

// HideLogins takes out of the checkout's own configuration the logins that a CI service left there, as a header
// or in a remote's URL. restore puts them back. The caller calls it even after an error.
func (r *Repository) HideLogins(ctx context.Context) (restore func() error, err error) {
	var undo [][]string
	config := func(args []string) error {
		_, err := output(command(context.WithoutCancel(ctx), r.Root, append([]string{"config", "--file"}, args...)...))
		if err != nil { // its message would quote the login
			return errors.New("git cannot change " + args[0] + ", which holds a login")
		}
		return nil
	}
	restore = func() (err error) {
		for _, args := range undo {
			err = errors.Join(err, config(args))
		}
		return err
	}
	out, err := lookup(command(ctx, r.Root, "config", "--local", "--includes", "--show-origin", "--null", "--get-regexp", `^(http\..*extraheader|remote\..*url)$`))
	for fields := strings.Split(out, "\x00"); len(fields) > 1 && err == nil; fields = fields[2:] {
		file := strings.TrimPrefix(fields[0], "file:")
		if !filepath.IsAbs(file) {
			file = filepath.Join(r.Root, file)
		}
		key, value, _ := strings.Cut(fields[1], "\n")
		bare := urlLogin.ReplaceAllString(value, "$1")
		if strings.HasPrefix(key, "http.") {
			bare = ""
		}
		if bare != value {
			err = config([]string{file, "--replace-all", "--fixed-value", key, bare, value})
		}
		if bare != value && err == nil {
			undo = append(undo, []string{file, "--replace-all", "--fixed-value", key, value, bare})
		}
	}
	return restore, err
}
