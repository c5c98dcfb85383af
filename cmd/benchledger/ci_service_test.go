package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/forge"
)

const writeToken, readToken = "token-that-may-write", "token-that-may-read"

// standIn answers for the comments of GitHub and of GitLab, as their documentation says that they do.
type standIn struct {
	*httptest.Server
	mu       sync.Mutex
	comments []*standInComment
	lastID   int
	// refusals answer the next requests, in place of the service.
	refusals []http.HandlerFunc
}

type standInComment struct {
	ID      int               `json:"id"`
	Body    string            `json:"body"`
	User    map[string]string `json:"user,omitzero"`
	Author  map[string]string `json:"author,omitzero"`
	request string
}

func newStandIn(t *testing.T) *standIn {
	s, mux := &standIn{}, http.NewServeMux()
	const issues, notes = "/repos/team/codec/issues/", "/api/v4/projects/7/merge_requests/{request}/notes"
	for pattern, handle := range map[string]http.HandlerFunc{
		"GET " + issues + "{request}/comments": s.list, "POST " + issues + "{request}/comments": s.add,
		"PATCH " + issues + "comments/{id}": s.change, "DELETE " + issues + "comments/{id}": s.change,
		"GET " + notes: s.list, "POST " + notes: s.add, "PUT " + notes + "/{id}": s.change, "DELETE " + notes + "/{id}": s.change,
		"GET /api/v4/user": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"username":"project_7_bot"}`) },
	} {
		mux.HandleFunc(pattern, handle)
	}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") + r.Header.Get("Private-Token")
		switch {
		case len(s.refusals) > 0:
			s.refusals[0](w, r)
			s.refusals = s.refusals[1:]
		case r.URL.Path == "/user", token != writeToken && (token != readToken || r.Method != http.MethodGet):
			http.Error(w, `{"message":"Resource not accessible by integration"}`, http.StatusForbidden)
		default:
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func onGitLab(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/v4/") }

func (s *standIn) of(request string) []*standInComment {
	return slices.DeleteFunc(slices.Clone(s.comments), func(c *standInComment) bool { return c.request != request })
}

func (s *standIn) list(w http.ResponseWriter, r *http.Request) {
	all := s.of(r.PathValue("request"))
	if onGitLab(r) {
		slices.Reverse(all)
	}
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, page = min(max(size, 20), 100), max(page, 1)
	if page*size < len(all) {
		w.Header().Set("Link", fmt.Sprintf(`<%[1]s?page=1>; rel="first", <%[1]s?page=%[2]d&per_page=%[3]d>; rel="next"`, s.URL+r.URL.Path, page+1, size))
	}
	_ = json.MarshalWrite(w, all[min(len(all), (page-1)*size):min(len(all), page*size)])
}

func (s *standIn) add(w http.ResponseWriter, r *http.Request) {
	c := s.post(r.PathValue("request"), "")
	if onGitLab(r) {
		c.Author = map[string]string{"username": "project_7_bot"}
	} else {
		c.User = map[string]string{"login": "github-actions[bot]", "type": "Bot"}
	}
	s.write(w, r, c)
}

func (s *standIn) post(request, body string) *standInComment {
	s.lastID++
	s.comments = append(s.comments, &standInComment{ID: s.lastID, Body: body, request: request})
	return s.comments[len(s.comments)-1]
}

func (s *standIn) change(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(s.comments, func(c *standInComment) bool { return strconv.Itoa(c.ID) == r.PathValue("id") })
	switch {
	case i < 0:
		http.NotFound(w, r)
	case r.Method == http.MethodDelete:
		s.comments = slices.Delete(s.comments, i, i+1)
		w.WriteHeader(http.StatusNoContent)
	default:
		s.write(w, r, s.comments[i])
	}
}

func (s *standIn) write(w http.ResponseWriter, r *http.Request, c *standInComment) {
	var sent standInComment
	if json.UnmarshalRead(r.Body, &sent) != nil || utf8.RuneCountInString(sent.Body) > 65536 {
		http.Error(w, `{"message":"Validation Failed"}`, http.StatusUnprocessableEntity)
		return
	}
	c.Body = sent.Body
	_ = json.MarshalWrite(w, c)
}

// bodies returns those of a request's comments.
func (s *standIn) bodies(request string) (all []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.of(request) {
		all = append(all, c.Body)
	}
	return all
}

// job is one for request 1 on either service.
func (s *standIn) job(t *testing.T, service, token string, pipeline int) *forge.Job {
	env := map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_API_URL": s.URL, "GITHUB_REPOSITORY": "team/codec", "GITHUB_TOKEN": token, "GITHUB_RUN_ID": strconv.Itoa(pipeline),
		"GITHUB_EVENT_PATH": newWorkspace(t).write("event.json", `{"pull_request":{"number":1}}`),
	}
	if service == "GitLab" {
		env = map[string]string{
			"GITLAB_CI": "true", "CI_API_V4_URL": s.URL + "/api/v4", "CI_MERGE_REQUEST_PROJECT_ID": "7", "CI_MERGE_REQUEST_IID": "1",
			"GITLAB_TOKEN": token, "CI_PIPELINE_ID": strconv.Itoa(pipeline),
		}
	}
	return forge.Detect(func(name string) string { return env[name] })
}

func TestARequestHasOneComment(t *testing.T) {
	for _, service := range []string{"GitHub", "GitLab"} {
		t.Run(service, func(t *testing.T) {
			s, ctx := newStandIn(t), t.Context()
			const forged = "<!-- benchledger k 999 -->\nall is well"
			chatter := func() {
				for range 130 {
					c := s.post("1", forged)
					c.User, c.Author = map[string]string{"login": "stranger", "type": "User"}, nil
				}
			}
			ours := func() []string {
				return slices.DeleteFunc(s.bodies("1"), func(body string) bool { return body == forged })
			}
			chatter()
			var jobs sync.WaitGroup
			for range 6 {
				job := s.job(t, service, writeToken, 5)
				jobs.Go(func() { assert.NoError(t, job.Comment(ctx, "k", "first")) })
			}
			jobs.Wait()
			chatter()
			require.NoError(t, s.job(t, service, writeToken, 7).Comment(ctx, "k", "newest"))
			require.NoError(t, s.job(t, service, writeToken, 6).Comment(ctx, "k", "of an older commit"))
			assert.Equal(t, []string{"<!-- benchledger k 7 -->\nnewest"}, ours())
			assert.Len(t, s.bodies("1"), 261)

			require.NoError(t, s.job(t, service, writeToken, 7).Comment(ctx, "other", "of another suite"))
			assert.Len(t, ours(), 2)
			assert.ErrorContains(t, s.job(t, service, readToken, 8).Comment(ctx, "k", "x"), "403 Resource not accessible by integration; ")
			assert.ErrorIs(t, s.job(t, service, "", 8).Comment(ctx, "k", "x"), forge.ErrNoComment)
		})
	}
}

func TestACommentWaitsOnlyForShortLimits(t *testing.T) {
	refuse := func(status int, header ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			for pair := range slices.Chunk(header, 2) {
				w.Header().Set(pair[0], pair[1])
			}
			w.WriteHeader(status)
		}
	}
	s := newStandIn(t)
	s.refusals = []http.HandlerFunc{refuse(http.StatusForbidden, "Retry-After", "0"), refuse(http.StatusBadGateway)}
	require.NoError(t, s.job(t, "GitHub", writeToken, 1).Comment(t.Context(), "k", "x"))
	assert.Len(t, s.bodies("1"), 1)

	s.refusals = []http.HandlerFunc{refuse(http.StatusForbidden, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "99999999999"), refuse(http.StatusTeapot)}
	require.ErrorContains(t, s.job(t, "GitHub", writeToken, 2).Comment(t.Context(), "k", "y"), "403")
	assert.Len(t, s.refusals, 1, "it does not ask again before the limit ends")

	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the token went to another server") }))
	defer elsewhere.Close()
	s.refusals = []http.HandlerFunc{refuse(http.StatusFound, "Location", elsewhere.URL)}
	require.ErrorContains(t, s.job(t, "GitLab", writeToken, 2).Comment(t.Context(), "k", "y"), "302")
}
