package events

import (
	"cmp"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSafeURL(t *testing.T) {
	for address, want := range map[string]string{
		"":                                       "",
		"https://example.org:8443/a,b/c.git":     "https://example.org:8443/a,b/c.git",
		"https://token@example.org/a":            "https://example.org/a",
		"https://me:p/a?s#s @%,:@example.org/a":  "https://example.org/a",
		"https://example.org/a?token=x#y":        "https://example.org/a",
		"sqlserver://db:1433;password=x":         "sqlserver://db:1433",
		"nats://me:p,w@a:1, tls://token@[::1]:2": "nats://a:1, tls://[::1]:2",
		"nats://a:1,b:2":                         "nats://a:1,b:2",
		"me:p/w@127.0.0.1:4222":                  "127.0.0.1:4222",
		"git@example.org:a/b@2.git":              "example.org:a/b@2.git",
		"file:///home/me@work/a":                 "file:///home/me@work/a",
		"https://me:12/a?b@example.org":          "https://hidden.invalid",
		"https://example.org/a?password=p@w":     "https://hidden.invalid",
		"nats://me:password":                     "nats://hidden.invalid",
	} {
		assert.Equal(t, want, SafeURL(address), address)
	}
}

// secretURL has Z and 7 in its secrets, and nowhere else.
func secretURL(r *rand.Rand, schemes ...string) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	secret := func() string {
		var s strings.Builder
		for range 1 + r.IntN(8) {
			s.WriteString(pick("Z", "Z", "7", "7", "/", "?", "#", "@", "%", ",", ":", " ", ";", "=", "&", "[", "]", "'", `"`))
		}
		return s.String()
	}
	return pick(schemes...) + pick("", "me:"+secret()+"@", "me@example.org:"+secret()+"@", "Z7/Z@", "Z7:@") +
		pick("example.org", "10.0.0.1:4222", "[::1]:80") + pick("", "/a/b.git") + pick("", "?token="+secret(), "#"+secret())
}

func TestSafeURLShowsNoPartOfASecret(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		list := []string{secretURL(r, "https://", "nats://", "git+ssh://", "")}
		for range r.IntN(3) {
			list = append(list, secretURL(r, "nats://", " tls://"))
		}
		address := strings.Join(list, ",")
		safe := SafeURL(address)
		require.False(t, strings.ContainsAny(safe, "Z7"), "%q shows as %q", address, safe)
		require.Equal(t, safe, SafeURL(safe), address)
	}
}

func TestURLsInText(t *testing.T) {
	for _, c := range []struct{ text, safe, name string }{
		{"fatal: unable to access 'https://me:1 p@ss/w@example.org/a/': refused", "fatal: unable to access 'https://example.org/a/': refused", ""},
		{"psql postgres://me:p/a ss@db/x -c y", "psql postgres://db/x -c y", ""},
		{"(https://token@example.org/a), nats://me:/pw@b:1.", "(https://example.org/a), nats://b:1.", ""},
		{`curl "http://localhost:8080/?n=1"; mail a@b`, `curl "http://localhost:8080/"; mail a@b`, `curl "http://localhost:8080/?n=1"; mail a@b`},
		{"curl http://localhost:$PORT/a; git clone ssh://git@example.org/a", "curl http://localhost:$PORT/a; git clone ssh://git@example.org/a", ""},
	} {
		assert.Equal(t, c.safe, SafeText(c.text))
		assert.Equal(t, cmp.Or(c.name, c.safe), SafeName(c.text))
	}
	const name = "GET http://localhost:8080/@scope/a@2"
	assert.Equal(t, name, SafeName(name))
}
