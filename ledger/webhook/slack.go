package webhook

import (
	"context"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
)

// Slack is the format of Slack's incoming webhooks, which Mattermost and Discord's /slack endpoint take too.
// They differ on blocks, bold and escapes, so a message is plain text with [Quote] and [Link].
type Slack struct {
	// Compose returns the text of a message, of at most [MaxText] bytes.
	Compose func(*Alert) string
	// Gather is how long a message waits for its commit's other runs.
	Gather time.Duration
}

// Alert is what one message tells of.
type Alert struct {
	// Events are of one project and one revision, or else of one judged run.
	Events []*feed.Event
	// Context has the revision's source and commit. It is nil for a judged run.
	Context *events.Context
}

const (
	// MaxText is within Discord's 2,000 characters, the least of the three.
	MaxText = 1900
	// slackInterval is Slack's limit for one webhook.
	slackInterval = time.Second
)

// together reports whether two events belong in one message.
func (s *Sender) together(a, b *feed.Event) bool {
	switch {
	case s.endpoint.Slack == nil || a.Project != b.Project:
		return false
	case a.Comparison != nil && b.Comparison != nil:
		return a.Comparison.Revision == b.Comparison.Revision
	}
	return a.Comparison == nil && b.Comparison == nil && a.Run == b.Run
}

// gathering returns how much longer a message should wait.
func (s *Sender) gathering(m message) time.Duration {
	if s.endpoint.Slack == nil {
		return 0
	}
	return s.endpoint.Slack.Gather - max(0, time.Since(m[0].Time.Std()))
}

func (d *delivery) slackBody(ctx context.Context, m message) ([]byte, error) {
	alert := &Alert{Events: m}
	if e := m[0]; e.Comparison != nil && e.Run != "" {
		run, err := d.source.Run(ctx, ledger.Scope{Project: e.Project}, e.Run)
		if err != nil {
			return nil, err
		}
		for _, c := range run.Contexts {
			if c.Revision.Key == e.Comparison.Revision && (alert.Context == nil || alert.Context.Commit == nil) {
				alert.Context = c
			}
		}
	}
	return json.Marshal(struct {
		Text        string `json:"text"`
		UnfurlLinks bool   `json:"unfurl_links"`
		UnfurlMedia bool   `json:"unfurl_media"`
	}{Text: d.endpoint.Slack.Compose(alert)})
}

var (
	// Slack wants &, < and > as entities, which Markdown shows as they are in code. Look-alikes suit both.
	lookAlikes = strings.NewReplacer("&", "＆", "<", "‹", ">", "›", "`", "ˋ")
	// Slack finds addresses even in code, and Discord mentions.
	linkOrMention = regexp.MustCompile(`@|\.\pL|:[\pL/]`)
)

// Quote makes a user's text, cut to some characters, a span of code that mentions nobody and links to nothing.
func Quote(text string, most int) string {
	text = strings.Join(strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsGraphic(c) }), " ")
	if all := []rune(text); len(all) > most {
		text = string(all[:most-1]) + "…"
	} else if text == "" {
		text = "…"
	}
	return "`" + linkOrMention.ReplaceAllStringFunc(lookAlikes.Replace(text), func(found string) string {
		return found[:1] + "\u200b" + found[1:] // a space without width
	}) + "`"
}

var (
	plainURL   = regexp.MustCompile(`^https?://[\w.:/%~+-]{1,300}$`)
	plainLabel = regexp.MustCompile(`^[0-9A-Za-z]{1,64}$`)
)

// Link makes a word a link. If either could be taken for markup, it only quotes the word.
func Link(word, address string) string {
	if !plainURL.MatchString(address) || !plainLabel.MatchString(word) {
		return Quote(word, 40)
	}
	return "<" + address + "|" + word + ">"
}
