package forge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
)

// thread is the comments of one request. The two services differ only in these fields.
type thread struct {
	// list takes new comments too, and one is followed by a comment's id. edit is the method that changes one.
	api, list, one, edit string
	header               http.Header
	// cure says how to get the right to write.
	cure string
	self *account
}

// A job is not held for longer than longestWait by one limit on the rate.
const (
	longestWait = 70 * time.Second
	mostTries   = 3
	maxAnswer   = 128 << 20
)

// client follows redirects only on the same host, since Go would pass GitLab's header on to any.
var client = &http.Client{Timeout: 30 * time.Second, CheckRedirect: func(r *http.Request, via []*http.Request) error {
	if r.URL.Host != via[0].URL.Host || r.URL.Scheme != via[0].URL.Scheme || r.Method != via[0].Method || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}}

var nextLink = regexp.MustCompile(`<([^>]+)>\s*;\s*rel="next"`)

// call returns the URL of the next page, if there is one.
func (t *thread) call(ctx context.Context, method, url string, body map[string]string, answer any) (next string, err error) {
	var sent []byte
	if body != nil {
		sent, err = json.Marshal(body)
	}
	if err != nil {
		return "", err
	}
	return backoff.Retry(ctx, func() (string, error) {
		request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(sent))
		if err != nil {
			return "", backoff.Permanent(err)
		}
		request.Header = t.header.Clone()
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("User-Agent", "benchledger")
		next, err := t.exchange(request, answer)
		if method == http.MethodPost && err != nil && !errors.As(err, new(*backoff.RetryAfterError)) { // it may have been made
			err = backoff.Permanent(err)
		}
		return next, err
	}, backoff.WithMaxTries(mostTries))
}

func (t *thread) exchange(request *http.Request, answer any) (next string, err error) {
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }() // only read
	text, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	switch {
	case err != nil:
		return "", err
	case response.StatusCode/100 != 2:
		return "", t.refusal(response, text)
	case answer == nil:
		return "", nil
	}
	if m := nextLink.FindStringSubmatch(strings.Join(response.Header.Values("Link"), ",")); m != nil {
		if link, err := request.URL.Parse(m[1]); err == nil && link.Opaque == "" { // the token goes nowhere else
			link.Scheme, link.Host = request.URL.Scheme, request.URL.Host
			next = link.String()
		}
	}
	if err := json.Unmarshal(text, answer); err != nil {
		return "", backoff.Permanent(fmt.Errorf("the service's answer cannot be read: %w", err))
	}
	return next, nil
}

// refusal says whether and when to try again, as the services ask.
func (t *thread) refusal(response *http.Response, text []byte) error {
	var said struct {
		Message string `json:"message"`
	}
	_ = json.Unmarshal(text, &said) // the status may have to do
	status, h := response.StatusCode, response.Header
	err := fmt.Errorf("the service answered %s", strings.TrimSpace(fmt.Sprintf("%d %.200s", status, said.Message)))
	wait := time.Minute
	if seconds, absent := strconv.ParseUint(h.Get("Retry-After"), 10, 31); absent == nil {
		wait = time.Duration(seconds) * time.Second
	} else if reset, absent := strconv.ParseInt(h.Get("X-Ratelimit-Reset"), 10, 64); absent == nil && h.Get("X-Ratelimit-Remaining") == "0" {
		wait = min(max(0, time.Until(time.Unix(reset, 0))), time.Hour) + time.Second // a far time would overflow
	}
	limited := status == http.StatusTooManyRequests ||
		(status == http.StatusForbidden && (h.Get("Retry-After") != "" || h.Get("X-Ratelimit-Remaining") == "0" || strings.Contains(said.Message, "rate limit")))
	switch {
	case limited && wait <= longestWait:
		return fmt.Errorf("%w, and said to %w", err, &backoff.RetryAfterError{Duration: wait})
	case status/100 == 5:
		return err
	case !limited && (status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound):
		err = fmt.Errorf("%w; %s", err, t.cure)
	}
	return backoff.Permanent(err)
}
