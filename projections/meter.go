package projections

// meter adds up what a query keeps in memory.
type meter struct {
	spend func(bytes int) error
	// untold is what spend has not been told of yet.
	untold int
}

// overspent is the panic that carries a meter's refusal out of a query, however deep that is.
type overspent struct{ error }

// Metered runs a query of the view, and ends it with spend's error as soon as spend refuses what it keeps.
func Metered[T any](v *View, spend func(bytes int) error, query func() (T, error)) (answer T, err error) {
	outer := v.meter
	v.meter = &meter{spend: spend}
	defer func() {
		v.meter = outer
		switch cause := recover().(type) {
		case nil:
		case overspent:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	return query()
}

// Spend says that the query is about to keep some bytes until its answer is sent, that
// answer's JSON included. Call it wherever memory grows with the ledger; [Decode] does so
// for rows. Under [Metered] it may not return, so release what you hold with defer.
func (v *View) Spend(bytes int) {
	const step = 64 << 10
	m := v.meter
	if m == nil {
		return
	}
	m.untold += bytes
	if m.untold < step {
		return
	}
	if err := m.spend(m.untold); err != nil {
		panic(overspent{err})
	}
	m.untold = 0
}
