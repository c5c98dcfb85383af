package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/admission"
)

// Role says what a token allows.
type Role string

// The roles. Every one may read.
const (
	// RoleRead asks.
	RoleRead Role = "read"
	// RoleEntrant submits to contests, under its own name.
	RoleEntrant Role = "entrant"
	// RoleJudge takes a contest's jobs, reads its bundle and the entrants' code, and reports.
	RoleJudge Role = "judge"
	// RoleWrite appends and submits under its own name, and corrects what it appended.
	RoleWrite Role = "write"
	// RoleAdmin does all of that, corrects anything, runs contests, merges logs, rebuilds and manages tokens.
	RoleAdmin Role = "admin"
)

var roles = []Role{RoleRead, RoleEntrant, RoleJudge, RoleWrite, RoleAdmin}

// Allows reports whether r may do all that another role may.
func (r Role) Allows(least Role) bool {
	return r == least || r == RoleAdmin || (r == RoleWrite && least == RoleEntrant) || (least == RoleRead && slices.Contains(roles, r))
}

// Grant is what a token stands for.
type Grant struct {
	// Name is the author of the token's events. Tokens of one name own the same
	// runs, which is how a token is replaced.
	Name string `json:"name"`
	Role Role   `json:"role"`
	// Project, unless it is empty, is the only one that the token reads or writes.
	Project string `json:"project,omitzero"`
	// Accept lets a writer accept or reset any run, and so close the regressions of other authors.
	Accept bool `json:"accept,omitzero"`
}

// Check says what is wrong with a grant, if anything.
func (g Grant) Check() error {
	probe := events.Event{Author: g.Name, Project: cmp.Or(g.Project, "any"), Body: &events.RunSealed{Run: "any"}}
	switch err := probe.Validate(); {
	case !slices.Contains(roles, g.Role):
		return invalid{fmt.Errorf("%.40q is not a role; choose read, write, admin, entrant or judge", g.Role)}
	case g.Accept && !g.Role.Allows(RoleWrite):
		return invalid{errors.New("accepting a change is a write, so it needs the role write")}
	case strings.TrimSpace(g.Name) == "":
		return invalid{errors.New("a token needs a name, which becomes the author of its events")}
	case err != nil:
		return invalid{fmt.Errorf("the token's events would be refused: %s", strings.TrimPrefix(err.Error(), string(events.TypeRunSealed)+": "))}
	}
	return nil
}

// Token is a token without its secret.
type Token struct {
	ID string `json:"id"`
	Grant
	CreatedAt events.Time `json:"created_at"`
	RevokedAt events.Time `json:"revoked_at,omitzero"`
}

// IssuedToken is a token that has just been made. Its secret is not kept, so it cannot be shown again.
type IssuedToken struct {
	Token
	Secret string `json:"token"`
}

// storedToken has a plain hash: a secret of 128 random bits needs no slow one.
type storedToken struct {
	Token
	Hash events.Digest `json:"sha256,omitzero"`
}

// A secret holds its token's id, and starts so that scanners for leaks can know it.
var (
	secretPattern = regexp.MustCompile(`^blt_([a-z2-7]{12})_[a-z2-7]+$`)
	idPattern     = regexp.MustCompile(`^[a-z2-7]{12}$`)
)

// TokenID returns the id within a token's secret, and any other text unchanged.
func TokenID(secret string) string {
	if m := secretPattern.FindStringSubmatch(secret); m != nil {
		return m[1]
	}
	return secret
}

// CreateToken makes a token, which a running server accepts at once. Tokens are
// kept beside the log, not in it.
func (l *Ledger) CreateToken(ctx context.Context, g Grant) (IssuedToken, error) {
	if err := g.Check(); err != nil {
		return IssuedToken{}, err
	}
	t := Token{ID: strings.ToLower(rand.Text()[:12]), Grant: g, CreatedAt: events.At(l.options.Now())}
	secret := "blt_" + t.ID + "_" + strings.ToLower(rand.Text())
	if err := l.putToken(ctx, storedToken{t, sha256.Sum256([]byte(secret))}); err != nil {
		return IssuedToken{}, err
	}
	return IssuedToken{t, secret}, nil
}

// allTokens leaves out those of the projects that the caller may not know of.
func allTokens(ctx context.Context, l *Ledger, _ question[none]) (all []Token, err error) {
	if err := l.checkOpen(); err != nil {
		return nil, err
	}
	ids, err := l.journal.TokenIDs(ctx)
	if err != nil {
		return nil, l.closedOr(err)
	}
	for _, id := range ids {
		t, err := l.token(ctx, id)
		if err != nil {
			return nil, err
		}
		if admission.Sees(ctx, t.Project) {
			all = append(all, t.Token)
		}
	}
	slices.SortFunc(all, func(a, b Token) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return all, nil
}

// EverHadTokens reports whether a token was ever made. Revoking or losing the last
// one does not change that, so a server that asks it never opens by accident.
func (l *Ledger) EverHadTokens(ctx context.Context) (bool, error) {
	if l.hadTokens.Load() {
		return true, nil
	}
	had, err := l.journal.EverHadTokens(ctx)
	if had {
		l.hadTokens.Store(true)
	}
	return had, l.closedOr(err)
}

// RevokeToken ends a token for good. Revoking it again changes nothing.
func (l *Ledger) RevokeToken(ctx context.Context, id string) (Token, error) {
	t, err := l.token(ctx, TokenID(id))
	if err != nil || !t.RevokedAt.IsZero() {
		return t.Token, err
	}
	t.RevokedAt, t.Hash = events.At(l.options.Now()), events.Digest{}
	return t.Token, l.putToken(ctx, t)
}

// Authenticate returns the token that a secret belongs to, or an error that wraps [ErrUnauthorized].
func (l *Ledger) Authenticate(ctx context.Context, secret string) (Token, error) {
	t, err := l.token(ctx, TokenID(secret))
	if err != nil && !errors.Is(err, ErrNotFound) {
		return Token{}, err
	}
	if hash := sha256.Sum256([]byte(secret)); subtle.ConstantTimeCompare(hash[:], t.Hash[:]) != 1 {
		return Token{}, fmt.Errorf("%w: the token is unknown or revoked", ErrUnauthorized)
	}
	return t.Token, nil
}

func (l *Ledger) token(ctx context.Context, id string) (t storedToken, err error) {
	if err := l.checkOpen(); err != nil {
		return t, err
	}
	var record []byte
	if idPattern.MatchString(id) {
		if record, err = l.journal.Token(ctx, id); err != nil {
			return t, l.closedOr(err)
		}
	}
	if record == nil {
		return t, notFoundf("there is no token with the id %.16q", id)
	}
	if err := json.Unmarshal(record, &t); err != nil {
		return storedToken{}, fmt.Errorf("token %s is unreadable: %w", id, err)
	}
	return t, nil
}

func (l *Ledger) putToken(ctx context.Context, t storedToken) error {
	record, err := json.Marshal(t)
	if err != nil {
		return err
	}
	if err := l.checkOpen(); err != nil {
		return err
	}
	return l.closedOr(l.journal.PutToken(ctx, t.ID, record))
}

// closedOr explains the error of work that takes no lock, and so meets a closed connection.
func (l *Ledger) closedOr(err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or(l.checkOpen(), err)
}

func (l *Ledger) checkOpen() error {
	if errors.Is(l.journal.Stopped(), ErrClosed) {
		return ErrClosed
	}
	return nil
}
