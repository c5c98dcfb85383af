package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/benchledger/benchledger/projections/feed"
)

const attemptTimeout = 15 * time.Second

// status is an answer other than success. Its body is never shown, since it may repeat the URL.
type status int

func (s status) Error() string { return fmt.Sprint("the endpoint answered ", int(s)) }

// isRefusal is true of the answers that the message itself may have caused. A firewall that dislikes a word says 403.
func isRefusal(err error) bool {
	switch code, _ := errors.AsType[status](err); code {
	case http.StatusUnauthorized, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusProxyAuthRequired,
		http.StatusRequestTimeout, http.StatusGone, http.StatusTooEarly, http.StatusTooManyRequests:
		return false
	default:
		return code/100 == 4
	}
}

func (d *delivery) post(ctx context.Context, m message) (err error) {
	var body []byte
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"benchledger"}}
	if d.endpoint.Slack == nil {
		body, err = d.signed(m[0], header)
	} else {
		body, err = d.slackBody(ctx, m)
		err = errors.Join(err, sleep(ctx, time.Until(d.lastPost.Add(slackInterval))))
		d.lastPost = time.Now()
	}
	if err != nil {
		return err
	}
	return d.send(ctx, header, body)
}

// signed returns an event's body, and adds its signature to the header.
func (s *Sender) signed(e *feed.Event, header http.Header) ([]byte, error) {
	body, err := json.Marshal(e, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	now := time.Now()
	signature, err := s.signer.Sign(e.ID, now, body)
	header.Set(standardwebhooks.HeaderWebhookID, e.ID)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return body, err
}

func (s *Sender) send(ctx context.Context, header http.Header, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint.URL, bytes.NewReader(body))
	if err != nil {
		return withoutAddress(err)
	}
	request.Header = header
	response, err := s.client.Do(request)
	if err != nil {
		return withoutAddress(err)
	}
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // only so that the connection is used again
	_ = response.Body.Close()
	if response.StatusCode/100 == 2 {
		return nil
	}
	if seconds, _ := strconv.ParseFloat(response.Header.Get("Retry-After"), 64); seconds > 0 { // Discord's may have a fraction
		asked := &backoff.RetryAfterError{Duration: max(firstWait, time.Duration(min(seconds, longestWait.Seconds())*float64(time.Second)))}
		return fmt.Errorf("%w, and said to %w", status(response.StatusCode), asked)
	}
	return status(response.StatusCode)
}

// withoutAddress names the kind of failure. The errors of package http quote the
// URL, the host, which may itself be the secret, and what the endpoint sent.
func withoutAddress(err error) error {
	errno, isErrno := errors.AsType[syscall.Errno](err)
	switch {
	case errors.As(err, new(*net.DNSError)):
		return errors.New("the endpoint's host name could not be looked up")
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the endpoint did not answer within %s", attemptTimeout)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return errors.New("the endpoint's certificate is not trusted, has expired or is for another host")
	case isErrno:
		return fmt.Errorf("the endpoint could not be reached: %w", errno)
	}
	return errors.New("the connection broke, or the endpoint's answer was not understood")
}
