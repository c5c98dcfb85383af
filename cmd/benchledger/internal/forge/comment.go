package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// ErrNoComment says that the job was not meant to be able to comment.
var ErrNoComment = errors.New("the request gets no comment")

// comment is one of either service's.
type comment struct {
	ID     uint64  `json:"id"`
	Body   string  `json:"body"`
	User   account `json:"user"`
	Author account `json:"author"`
}

type account struct {
	Login    string `json:"login"`
	Username string `json:"username"`
	Type     string `json:"type"`
}

func (a account) name() string { return cmp.Or(a.Login, a.Username) }

// Comment keeps one comment for each key on the job's request, if it has one. A job of an older pipeline that ends later leaves it as it is.
func (j *Job) Comment(ctx context.Context, key, markdown string) error {
	if j.thread == nil {
		return nil
	} else if j.silenced != "" {
		return fmt.Errorf("%w, since %s", ErrNoComment, j.silenced)
	}
	t, mark := j.thread, "<!-- benchledger "+key+" "
	body := map[string]string{"body": fmt.Sprintf("%s%d -->\n%s", mark, j.sequence, markdown)}
	own, err := t.marked(ctx, mark)
	if err != nil {
		return err
	}
	if own == nil {
		var made comment
		if _, err := t.call(ctx, http.MethodPost, t.list, body, &made); err != nil {
			return err
		}
		// Another job may have done the same meanwhile. The first comment stays.
		own, err = t.marked(ctx, mark)
		if err != nil || len(own) == 0 || own[0].ID >= made.ID {
			return nil //nolint:nilerr // the comment is there
		}
		if _, err := t.call(ctx, http.MethodDelete, t.one+fmt.Sprint(made.ID), nil, nil); err != nil {
			return err
		}
	}
	written, _, _ := strings.Cut(strings.TrimPrefix(own[0].Body, mark), " ")
	if sequence, _ := strconv.ParseUint(written, 10, 64); sequence > j.sequence || own[0].Body == body["body"] {
		return nil
	}
	_, err = t.call(ctx, t.edit, t.one+fmt.Sprint(own[0].ID), body, nil)
	return err
}

// marked returns our comments that start with a mark, oldest first. Anyone can write the mark, and could then edit what we add.
func (t *thread) marked(ctx context.Context, mark string) (own []comment, err error) {
	const mostPages = 100
	next := t.list + "?per_page=100"
	for pages := 0; next != "" && pages < mostPages; pages++ {
		var page []comment
		next, err = t.call(ctx, http.MethodGet, next, nil, &page)
		if err != nil {
			return nil, err
		}
		for _, c := range page {
			if strings.HasPrefix(c.Body, mark) && t.isOurs(ctx, cmp.Or(c.User, c.Author)) {
				own = append(own, c)
			}
		}
	}
	slices.SortFunc(own, func(a, b comment) int { return cmp.Compare(a.ID, b.ID) })
	return own, nil
}

// isOurs takes any of GitHub's bots for us, since an app's token is refused its own account's name.
func (t *thread) isOurs(ctx context.Context, author account) bool {
	if author.Type == "Bot" || strings.HasSuffix(author.Login, "[bot]") || author.name() == "" {
		return true
	}
	if t.self == nil {
		t.self = &account{}
		_, _ = t.call(ctx, http.MethodGet, t.api+"/user", nil, t.self) // without a name, no person's comment is ours
	}
	return author.name() == t.self.name()
}
