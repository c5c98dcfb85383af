package events

// kind is what the codecs need to know of an event type.
type kind struct {
	typ Type
	// version is the newest layout of the body. A release reads every older one.
	version  uint64
	new      func() Body
	fromJSON func(line []byte) (Body, error)
}

// kinds lists every event type.
var kinds = []kind{
	kindOf[Result](1),
	kindOf[CaseFinished](1),
	kindOf[Context](1),
	kindOf[PartOpened](1),
	kindOf[RunSealed](1),
	kindOf[RunStarted](1),
	kindOf[RunFinished](1),
	kindOf[RunRetracted](1),
	kindOf[SpecDeclared](1),
	kindOf[ImplementationDeclared](1),
	kindOf[AncestryDeclared](1),
	kindOf[ResultsRetracted](1),
	kindOf[BundleRetracted](1),
	kindOf[ChangeAccepted](1),
	kindOf[DistributionReset](1),
	kindOf[SeriesLinked](1),
	kindOf[IdentityDeclared](1),
	kindOf[CorrectionRevoked](1),
	kindOf[BaselineSaved](1),
}

func kindOf[T any, P interface {
	*T
	Body
}](version uint64) kind {
	return kind{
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

func findKind(t Type) *kind {
	for i := range kinds {
		if kinds[i].typ == t {
			return &kinds[i]
		}
	}
	return nil
}
