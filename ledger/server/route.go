package server

import (
	"bufio"
	"cmp"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

// route is a row of the API. The OpenAPI file is made from these.
type route struct {
	// id names the operation for good. path has wildcards such as {project}.
	id, method, path, summary string
	// role is the least that may call it. With none, anyone may.
	role ledger.Role
	// confined says that the handler shows a token for one project nothing of the
	// others. Without it, or {project} in the path, such a token is refused.
	confined bool
	// form lets a GET route's parameters also be posted as a form.
	form bool
	// light routes need no turn, so that they answer when the server is busy.
	light bool
	// lasting routes are outside the limits of time and concurrency, and are not
	// compressed. Their context ends at shutdown, or when their token is revoked.
	lasting bool
	// readsLog says that the work unpacks entries of the log, one at a time.
	readsLog bool
	// maxBody, unless it is 0, replaces the server's limit.
	maxBody int64
	// verbatim says that the body is a file to keep byte for byte, even if it is compressed.
	verbatim bool
	// page routes are for browsers. They check the caller and read the query themselves.
	page bool
	handler
}

// handler is what a route does.
type handler struct {
	// bind returns the parameters, and what to do once they are set. It must do nothing itself.
	bind func(*call) (wire.Params, func() error)
	// takes and gives list the forms of the request's body and of the answer.
	takes, gives []content
}

// content is a media type and, for JSON, what it holds.
type content struct {
	media string
	holds reflect.Type
}

func jsonOf[T any]() content { return content{wire.JSON, reflect.TypeFor[T]()} }

func (r *route) methods() []string {
	if r.form {
		return []string{r.method, http.MethodPost}
	}
	return []string{r.method}
}

func (r *route) match(segments []string) (values map[string]string, ok bool) {
	if strings.Count(r.path, "/")+1 != len(segments) {
		return nil, false
	}
	values = map[string]string{}
	for i, want := range strings.Split(r.path, "/") {
		if name, wild := strings.CutPrefix(want, "{"); wild {
			values[strings.TrimSuffix(name, "}")], _ = url.PathUnescape(segments[i]) // net/http has refused a malformed path
		} else if want != segments[i] {
			return nil, false
		}
	}
	return values, true
}

// question is a route's parameters, and the work that they are for.
type question[T any] func(*call) (wire.Params, func() (T, error))

// answering is a handler that answers with one value in JSON.
func answering[T any](ask question[T], takes ...content) handler {
	return handler{takes: takes, gives: []content{jsonOf[T]()}, bind: func(c *call) (wire.Params, func() error) {
		params, work := ask(c)
		return params, func() error {
			answer, err := await(c, work)
			if err != nil {
				return err
			}
			return sendJSON(c, answer)
		}
	}}
}

// plain is [answering] for a route without parameters.
func plain[T any](work func(*call) (T, error)) handler {
	return answering(func(c *call) (wire.Params, func() (T, error)) { return nil, func() (T, error) { return work(c) } })
}

func sendJSON[T any](c *call, answer T) error {
	text, err := wire.Marshal(answer)
	if err != nil {
		return err
	}
	return c.send(wire.JSON, text)
}

// taking is [answering] for a route whose body is JSON, whatever its type is said to be.
func taking[Body, T any](ask func(*call, *Body) (wire.Params, func() (T, error))) handler {
	return answering(func(c *call) (wire.Params, func() (T, error)) {
		var body Body
		params, work := ask(c, &body)
		return params, func() (answer T, _ error) {
			if len(c.body) == 0 {
				c.body = []byte("{}")
			}
			if err := wire.Strict(c.body, &body); err != nil {
				return answer, wire.Problemf(wire.BadInput, "the request's body: %v", err)
			}
			return work()
		}
	}, jsonOf[Body]())
}

// stream sends what produce writes. An error before its first byte gets a status of its own.
func (c *call) stream(media string, produce func(io.Writer) error) error {
	out := bufio.NewWriterSize(lazyWriter{c, media}, 32<<10)
	err := produce(out)
	// CSV has no way to say what went wrong, so while nothing is sent, its header is better dropped.
	if err != nil && c.sent == "" && media == wire.CSV {
		return err
	}
	err = cmp.Or(err, out.Flush())
	if err == nil && c.sent == "" {
		c.begin(http.StatusOK, media)
	}
	return err
}

type lazyWriter struct {
	*call
	media string
}

func (w lazyWriter) Write(p []byte) (int, error) {
	if w.sent == "" {
		w.begin(http.StatusOK, w.media)
	}
	return w.out.Write(p)
}

func (c *call) asOf() wire.Param { return wire.AsOf(&c.scope.AsOf, ledger.ParseAsOf) }
