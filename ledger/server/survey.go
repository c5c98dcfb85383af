package server

// survey estimates what a text takes once it is decoded, whatever its format. Size says
// little of that: "{}," is three bytes, and a reader may make a large struct of it.
type survey struct {
	bytes, lines int64
	// Readers decode one line of JSON Lines at a time, and split one line of text at a time.
	value, largestValue int64
	line, largestLine   int64
	// last is the two bytes before the next.
	last [2]byte
}

// The most that any reader was measured to take for an object, for an item of a list or a row, and for a word.
const objectBytes, itemBytes, wordBytes = 1280, 112, 48

func (s *survey) Write(p []byte) (int, error) {
	s.bytes += int64(len(p))
	for _, c := range p {
		switch c {
		case '{', '<':
			if c == '{' && s.last == [2]byte{'}', '\n'} { // which no JSON value has within it
				s.largestValue, s.value = max(s.largestValue, s.value), 0
			}
			s.value += objectBytes
		case '[', ',', ';', '\t', '|':
			s.value += itemBytes
		case ' ':
			s.line += wordBytes
		case '\n':
			s.lines++
			s.largestLine, s.line = max(s.largestLine, s.line), 0
		case '\r':
			continue
		}
		s.last = [2]byte{s.last[1], c}
	}
	return len(p), nil
}

func (s *survey) decoded() int64 {
	return max(s.largestValue, s.value, s.largestLine, s.line)
}
