package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
)

const serverFile = "server"

// ServerInfo is how the server that holds a store tells local commands where it is.
// Whoever can read it has the store owner's rights, so only that owner can.
type ServerInfo struct {
	// Store is the absolute path of the store. A copy of the folder has the same file.
	Store string `json:"store"`
	// PublicURL is for people; URL is a port on loopback that takes Secret.
	PublicURL string `json:"public_url"`
	URL       string `json:"url"`
	Secret    string `json:"secret"`
	// Certificate is that port's. Its key is in the server's memory alone, so
	// whoever has the port after a crash is told nothing.
	Certificate []byte `json:"certificate"`
}

// Write saves the information in the store at path. The caller holds the lock.
func (b ServerInfo) Write(path string) (err error) {
	if b.Store, err = filepath.Abs(path); err != nil {
		return err
	}
	text, err := json.Marshal(b)
	if err != nil {
		return err
	}
	return WriteFile(filepath.Join(path, serverFile), text)
}

// ReadServerInfo returns that of the store at path, or nil if it has none
// of its own that this user can read.
func ReadServerInfo(path string) *ServerInfo {
	text, err := os.ReadFile(filepath.Join(path, serverFile))
	var b ServerInfo
	if err == nil && json.Unmarshal(text, &b) == nil && sameFolder(path, b.Store) {
		return &b
	}
	return nil
}

func sameFolder(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// RemoveServerInfo removes the file, if there is one. The caller holds the lock.
func RemoveServerInfo(path string) error {
	if err := os.Remove(filepath.Join(path, serverFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
