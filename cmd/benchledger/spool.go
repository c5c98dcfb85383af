package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
)

// spool holds output until it can be passed on: in memory while it is small, and
// then in a temporary file. It lets a command release the store before a slow
// reader such as a pager gets the answer.
type spool struct {
	memory bytes.Buffer
	file   *os.File
	disk   *bufio.Writer
}

func (s *spool) Write(p []byte) (int, error) {
	const inMemory = 16 << 20
	if s.file == nil && s.memory.Len()+len(p) <= inMemory {
		return s.memory.Write(p)
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "benchledger-*")
		if err != nil {
			return 0, err
		}
		_ = os.Remove(file.Name()) // so that a kill leaves nothing; Windows refuses, and Close does it
		s.file, s.disk = file, bufio.NewWriterSize(file, 1<<20)
	}
	return s.disk.Write(p)
}

// reader returns all that was written.
func (s *spool) reader() (io.Reader, error) {
	if s.file == nil {
		return &s.memory, nil
	}
	if err := s.disk.Flush(); err != nil {
		return nil, err
	}
	_, err := s.file.Seek(0, io.SeekStart)
	return io.MultiReader(&s.memory, s.file), err
}

func (s *spool) Close() error {
	if s.file == nil {
		return nil
	}
	defer func() { _ = os.Remove(s.file.Name()) }()
	return s.file.Close()
}

// spooled runs produce and then prints what it wrote, even if it failed part of the way.
func (a *app) spooled(produce func(io.Writer) error) error {
	var s spool
	failure := produce(&s)
	written, err := s.reader()
	if err == nil {
		_, err = io.Copy(a.stdout, written)
	}
	return cmp.Or(failure, errors.Join(err, s.Close()))
}
