package dashboard

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
)

// format is the extension of an address.
type format string

const (
	asHTML format = ""
	asJSON format = "json"
	asCSV  format = "csv"
	asSVG  format = "svg"
)

// address is a view in a format. Names go in the query and never in the path,
// where a browser would resolve one such as "..", however it is encoded.
type address struct {
	view   string
	format format
	query  url.Values
}

// to returns the address of a page. Its parameters come as names and values in turn.
func to(view string, parameters ...string) address { return address{view: view}.with(parameters...) }

// with sets parameters, and drops those that are given as empty.
func (a address) with(parameters ...string) address {
	query := url.Values{}
	maps.Copy(query, a.query)
	for i := 0; i < len(parameters); i += 2 {
		query.Del(parameters[i])
		if parameters[i+1] != "" {
			query.Set(parameters[i], parameters[i+1])
		}
	}
	a.query = query
	return a
}

func (a address) as(f format) address {
	a.format = f
	return a
}

// url is relative, so that the pages work under any path.
func (a address) url() string {
	text := a.view
	if a.format != asHTML {
		text += "." + string(a.format)
	}
	if len(a.query) > 0 {
		text += "?" + a.query.Encode()
	}
	return text
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// file is the address's name in a site. A digest tells it from others on any
// file system, and a few letters of its subject are there for people.
func (a address) file() string {
	name, extension := a.view, string(a.format)
	if a.format == asHTML {
		extension = "html"
	}
	if len(a.query) > 0 {
		subject := notInSlug.ReplaceAllString(strings.ToLower(a.query.Get("name")+a.query.Get("run")+a.query.Get("spec")), "-")
		sum := sha256.Sum256([]byte(a.query.Encode()))
		name = fmt.Sprintf("%s-%x", strings.TrimRight(name+"-"+strings.TrimLeft(subject[:min(len(subject), 40)], "-"), "-"), sum[:8])
	} else if name == "overview" && a.format == asHTML {
		name = "index"
	}
	return name + "." + extension
}
