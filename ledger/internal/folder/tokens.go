package folder

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Each token is a file in tokens/, named by its id: a line with the record, and a
// line with that line's CRC-32 in hex. A revoked token has a second file, which is
// read first, so that neither an older copy nor a lost file brings it back.
const (
	tokensDir   = "tokens"
	finalSuffix = ".revoked"
)

func sealToken(record []byte) []byte {
	return fmt.Appendf(nil, "%s\n%08x\n", record, crc32.ChecksumIEEE(record))
}

// PutToken stores or replaces a token's record, which is one line.
func PutToken(store, id string, record []byte, final bool) error {
	path := filepath.Join(store, tokensDir, id)
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), SyncDir(store))
	if err == nil && final {
		err = WriteFile(path+finalSuffix, sealToken(record))
	}
	if err == nil {
		err = WriteFile(path, sealToken(record))
	}
	return Unwritable(store, err)
}

// Token returns a token's record, or nil if there is none.
func Token(store, id string) ([]byte, error) {
	for _, name := range []string{id + finalSuffix, id} {
		path := filepath.Join(store, tokensDir, name)
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		record, _, _ := bytes.Cut(text, []byte("\n"))
		if !bytes.Equal(text, sealToken(record)) {
			return nil, fmt.Errorf("%s is damaged: delete the files of token %s, and make a new one if it was in use", path, id)
		}
		return record, nil
	}
	return nil, nil
}

// TokenIDs lists the tokens.
func TokenIDs(store string) (ids []string, err error) {
	entries, err := os.ReadDir(filepath.Join(store, tokensDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if id := strings.TrimSuffix(entry.Name(), finalSuffix); !strings.Contains(id, ".") {
			ids = append(ids, id)
		}
	}
	return slices.Compact(ids), nil
}
