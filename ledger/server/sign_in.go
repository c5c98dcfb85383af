package server

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

const (
	signedInSeconds = 30 * 24 * 60 * 60
	maxSignInForm   = 64 << 10
)

// cookieName differs for each address, since a browser sends a host's cookies to all of its ports.
func cookieName(r *http.Request) string {
	sum := sha256.Sum256([]byte(r.Host))
	return fmt.Sprintf("benchledger-%x", sum[:4])
}

// signedIn knows a browser by its cookie. The browser sends that unasked, so it
// counts only in a request that changes nothing, and only for the role read.
// A token that is no longer good leaves the browser a stranger, who can sign in again.
func (s *Server) signedIn(r *http.Request) (who caller, _ error) {
	cookies := r.CookiesNamed(cookieName(r))
	if len(cookies) == 0 || (r.Method != http.MethodGet && r.Method != http.MethodHead) {
		return who, nil
	}
	t, err := s.authenticate(r, cookies[0].Value)
	if errors.Is(err, ledger.ErrUnauthorized) {
		return who, nil
	}
	return caller{Grant: ledger.Grant{Name: t.Name, Role: ledger.RoleRead, Project: t.Project}, token: t.ID, cookie: true}, err
}

var pageName = regexp.MustCompile(`^[a-z.]*$`)

// nextOf reads the page that signing in leads to. Anything but one of ours is the first page.
func nextOf(next string) (name string, query url.Values) {
	name, text, _ := strings.Cut(next, "?")
	query, err := url.ParseQuery(text)
	if err != nil || !pageName.MatchString(name) || strings.HasPrefix(name, ".") {
		return "", nil
	}
	return name, query
}

func signIn(c *call) error {
	form, _ := url.ParseQuery(string(c.body)) // what is malformed holds no token
	v, secret := c.visit("sign-in"), strings.TrimSpace(form.Get("token"))
	v.Query = url.Values{"next": {form.Get("next")}}
	if err := c.fromOurPage(); err != nil {
		return c.refuse(v, err)
	}
	if _, err := c.authenticate(c.request, secret); errors.Is(err, ledger.ErrUnauthorized) {
		return c.refuse(v, wire.Problemf(wire.Unauthorized, "the token is unknown or revoked"))
	} else if err != nil {
		return c.refuse(v, err)
	}
	c.setCookie(secret, signedInSeconds, form.Get("next"))
	return nil
}

func signOut(c *call) error {
	if err := c.fromOurPage(); err != nil {
		return c.refuse(c.visit(""), err)
	}
	c.setCookie("", -1, "")
	return nil
}

func (c *call) fromOurPage() error {
	if new(http.CrossOriginProtection).Check(c.request) != nil {
		return wire.Problemf(wire.ForeignOrigin, "signing in and out works only from this server's own pages")
	}
	return nil
}

// setCookie also leads on to a page. The cookie has no path, so behind a proxy it stays under the server's own.
func (c *call) setCookie(secret string, seconds int, next string) {
	r := c.request
	http.SetCookie(c.out, &http.Cookie{
		Name: cookieName(r), Value: secret, MaxAge: seconds, HttpOnly: true,
		SameSite: http.SameSiteLaxMode, // so that a link in a pull request works
		Secure:   r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https://"),
	})
	name, query := nextOf(next)
	c.out.Header().Set("Location", strings.TrimSuffix("./"+name+"?"+query.Encode(), "?"))
	c.begin(http.StatusSeeOther, "text/plain")
}
