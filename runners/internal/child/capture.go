package child

import (
	"io"
	"os"
)

// Capture is a temporary file for a command's output.
type Capture struct{ *os.File }

// NewCapture makes an empty one.
func NewCapture() (Capture, error) {
	file, err := os.CreateTemp("", "benchledger-output-")
	if err == nil {
		_ = os.Remove(file.Name()) // so that a kill leaves nothing; Windows refuses, and Discard does it
	}
	return Capture{file}, err
}

// Discard closes and removes the file.
func (c Capture) Discard() {
	_ = c.Close()
	_ = os.Remove(c.Name())
}

// Text reads all that was written.
func (c Capture) Text() *io.SectionReader {
	size, _ := c.Seek(0, io.SeekEnd) // 0 on failure, which reads as no output
	return io.NewSectionReader(c, 0, size)
}

// Tail returns the last few lines, which usually say why a command failed.
func (c Capture) Tail() []string {
	text := c.Text()
	tail := make([]byte, min(text.Size(), maxTailBytes))
	n, _ := text.ReadAt(tail, text.Size()-int64(len(tail)))
	return lastLines(tail[:n])
}
