package events

// kind is what the codecs need to know of an event type.
type kind struct {
	typ Type
	// version is the newest layout of the body. A release reads every older one.
	version  uint64
	new      func() Body
	fromJSON func(line []byte) (Body, error)
}

// kinds has every event type. The file that declares one registers it.
var kinds = map[Type]*kind{}

func register[T any, P interface {
	*T
	Body
}](version uint64) {
	kinds[P(nil).Type()] = &kind{
		typ:     P(nil).Type(),
		version: version,
		new:     func() Body { return P(new(T)) },
		fromJSON: func(line []byte) (Body, error) {
			var whole struct {
				envelope
				Body T `json:",embed"` //nolint:staticcheck // it knows only the options of encoding/json
			}
			err := unmarshalStrict(line, &whole)
			return P(&whole.Body), err
		},
	}
}
