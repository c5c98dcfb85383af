package server

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

// openLocalDoor lets in the commands that could open the store if we did not
// hold it. They have a port of their own, since the public one may be on another
// interface, or have a certificate that is not for loopback.
func (s *Server) openLocalDoor() error {
	loopback, secret := net.IPv4(127, 0, 0, 1), rand.Text()
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	template := &x509.Certificate{IPAddresses: []net.IP{loopback}, NotBefore: time.Unix(0, 0), NotAfter: time.Now().AddDate(100, 0, 0)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return err
	}
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	d, err := openDoor(&net.TCPAddr{IP: loopback}, config, func(r *http.Request) (caller, error) {
		if given, _ := bearer(r); subtle.ConstantTimeCompare([]byte(given), []byte(secret)) != 1 {
			return caller{}, wire.Problemf(wire.Unauthorized, "this port is for the commands of the store's owner")
		}
		author, err := statedAuthor(r)
		return caller{Grant: ledger.Grant{Name: author, Role: ledger.RoleAdmin}, owner: true}, err
	})
	if err != nil {
		return err
	}
	if err := (folder.Beacon{PublicURL: s.URL(), URL: d.url, Secret: secret, Certificate: certificate}).Write(s.options.Store); err != nil {
		return errors.Join(err, d.Close())
	}
	s.doors = append(s.doors, d)
	return nil
}
