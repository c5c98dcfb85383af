package forge

import (
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cenkalti/backoff/v5"
	"github.com/stretchr/testify/require"
)

// service answers in place of the network.
type service func(*http.Request) *http.Response

func (s service) RoundTrip(r *http.Request) (*http.Response, error) { return s(r), nil }

// FuzzReplies takes text for GitHub's event, and for the bodies and headers of its answers.
// The token must go to no other host, and no job be held for long.
func FuzzReplies(f *testing.F) {
	f.Add(`{"number":1}`, `[{"id":2,"body":"<!-- benchledger k 1 -->","user":{"type":"Bot"}}]`, `<http://other.invalid/a?page=2>; rel="next"`)
	f.Add(`{"pull_request":{"number":1}}`, `[{"id":2,"body":"<!-- benchledger k 1 -->","user":{"login":"eve"}}]`, `<//a@other.invalid>; rel="next"`)
	f.Add(`{"number":1}`, `{"message":"rate limit"}`, "9223372036854775807")
	f.Add(`{"number":1}`, `[]`, `<a:b>; rel="next"`)
	env := map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_TOKEN": "secret", "GITHUB_REPOSITORY": "a/b", "GITHUB_RUN_ID": "5",
		"GITHUB_API_URL": "https://service.invalid", "GITHUB_EVENT_PATH": filepath.Join(f.TempDir(), "event.json"),
	}
	f.Cleanup(func() { client.Transport = nil })
	f.Fuzz(func(t *testing.T, event, body, header string) {
		require.NoError(t, os.WriteFile(env["GITHUB_EVENT_PATH"], []byte(event), 0o600))
		job := Detect(func(name string) string { return env[name] })
		calls := 0
		client.Transport = service(func(r *http.Request) *http.Response {
			require.True(t, strings.HasPrefix(r.URL.String(), "https://") && r.URL.Host == "service.invalid", r.URL)
			calls++
			h := http.Header{}
			if calls == 1 {
				h.Set("Link", header)
			}
			return &http.Response{StatusCode: http.StatusOK, Header: h, Body: io.NopCloser(strings.NewReader(body))}
		})
		_ = job.Comment(t.Context(), "k", "text") // the service checks each request
		for _, h := range []http.Header{{"Retry-After": {header}}, {"X-Ratelimit-Reset": {header}, "X-Ratelimit-Remaining": {"0"}}} {
			err := new(thread).refusal(&http.Response{StatusCode: http.StatusForbidden, Header: h}, []byte(body))
			require.ErrorContains(t, err, "403")
			if again, asked := errors.AsType[*backoff.RetryAfterError](err); asked {
				require.True(t, again.Duration >= 0 && again.Duration <= longestWait, again.Duration)
			}
		}
	})
}
