package torture

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
)

// TestMain is also nats-server, which must be a process of its own to be paused and killed.
func TestMain(m *testing.M) {
	config := os.Getenv("TORTURE_NATS_CONFIG")
	if config == "" {
		os.Exit(m.Run())
	}
	options, err := natsserver.ProcessConfigFile(config)
	var s *natsserver.Server
	if err == nil {
		s, err = natsserver.NewServer(options)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	s.ConfigureLogger()
	s.Start()
	s.WaitForShutdown()
}

// natsServer is one of three. The others reach it only through its proxy.
type natsServer struct {
	name, clients, routes string
	proxy                 net.Listener
	cmd                   *exec.Cmd
}

type natsCluster struct {
	*torture
	servers []*natsServer
	// isolated is the name of the server whose routes carry nothing, if any.
	isolated atomic.Pointer[string]
}

func freeAddress() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}

// writeCertificate writes one for loopback, which is its own authority and serves servers and clients alike.
func (t *torture) writeCertificate() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return errors.Join(err, keyErr, t.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))),
		t.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))))
}

// A login writes a user's file, and returns the servers' settings and the flag that goes with them.
type login func(*torture) (settings string, flags []string, _ error)

func byNKey(t *torture) (string, []string, error) {
	user, err := nkeys.CreateUser()
	if err != nil {
		return "", nil, err
	}
	public, _ := user.PublicKey() // a pair that was just made has both
	seed, _ := user.Seed()
	return "authorization { users: [{ nkey: " + public + " }] }", []string{"--nats-nkey", "user.nk"}, t.write("user.nk", string(seed))
}

func byCredentials(t *torture) (string, []string, error) {
	var failure error
	must := func(text string, err error) string {
		failure = errors.Join(failure, err)
		return text
	}
	pair := func(create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
		p, _ := create() // it fails only without randomness
		return p, must(p.PublicKey())
	}
	operator, operatorKey := pair(nkeys.CreateOperator)
	_, systemKey := pair(nkeys.CreateAccount)
	account, accountKey := pair(nkeys.CreateAccount)
	user, userKey := pair(nkeys.CreateUser)
	claims := jwt.NewAccountClaims(accountKey)
	claims.Limits.DiskStorage, claims.Limits.MemoryStorage = jwt.NoLimit, jwt.NoLimit
	settings := fmt.Sprintf("operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload { %[2]s: %q, %s: %q }", must(jwt.NewOperatorClaims(operatorKey).Encode(operator)),
		systemKey, must(jwt.NewAccountClaims(systemKey).Encode(operator)), accountKey, must(claims.Encode(operator)))
	seed, _ := user.Seed()
	file, err := jwt.FormatUserConfig(must(jwt.NewUserClaims(userKey).Encode(account)), seed)
	return settings, []string{"--nats-creds", "user.creds"}, errors.Join(failure, err, t.write("user.creds", string(file)))
}

// startNATS starts three servers, which ask clients for a certificate and for a login.
func (t *torture) startNATS(ctx context.Context, login string) (c *natsCluster, err error) {
	c = &natsCluster{torture: t}
	var proxies string
	for _, name := range []string{"n1", "n2", "n3"} {
		s := &natsServer{name: name}
		var failures [3]error
		s.clients, failures[0] = freeAddress()
		s.routes, failures[1] = freeAddress()
		s.proxy, failures[2] = net.Listen("tcp", "127.0.0.1:0")
		if err := errors.Join(failures[:]...); err != nil {
			return c, err
		}
		c.servers, proxies = append(c.servers, s), fmt.Sprintf("%s%q,", proxies, "nats://"+s.proxy.Addr().String())
		go c.relay(s)
	}
	for _, s := range c.servers {
		err = errors.Join(err, t.write(s.name+".conf", fmt.Sprintf(`server_name: %s
listen: %q
log_file: "%[1]s.log"
jetstream { store_dir: %[1]q, sync_interval: always }
tls { cert_file: cert.pem, key_file: key.pem, ca_file: cert.pem, verify: true }
cluster { name: torture, listen: %[3]q, advertise: %q, routes: [%s] }
%s
`, s.name, s.clients, s.routes, s.proxy.Addr(), proxies, login)), c.start(ctx, s))
	}
	return c, err
}

func (c *natsCluster) start(ctx context.Context, s *natsServer) error {
	self, err := os.Executable()
	s.cmd = exec.CommandContext(ctx, self)
	s.cmd.Dir, s.cmd.Env, s.cmd.Stderr = c.dir, []string{"TORTURE_NATS_CONFIG=" + s.name + ".conf"}, os.Stderr
	return errors.Join(err, s.cmd.Start())
}

func (s *natsServer) kill() {
	if s.cmd != nil && s.cmd.Process != nil {
		_, _ = s.cmd.Process.Kill(), s.cmd.Wait() // it may be dead already
	}
}

func (c *natsCluster) wipe(ctx context.Context, s *natsServer) error {
	s.kill()
	return errors.Join(os.RemoveAll(filepath.Join(c.dir, s.name)), c.start(ctx, s))
}

func (c *natsCluster) stop() {
	for _, s := range c.servers {
		s.kill()
		_ = s.proxy.Close() // only its listener
	}
}

// A server that opens a route soon says its name.
var serverName = regexp.MustCompile(`"name":"(n\d)"`)

// relay carries the routes to a server. One that touches an isolated server loses all that is sent, until it is closed on healing.
func (c *natsCluster) relay(to *natsServer) {
	for {
		in, err := to.proxy.Accept()
		if err != nil {
			return
		}
		go func() {
			defer func() { _ = in.Close() }()
			out, err := net.Dial("tcp", to.routes)
			if err != nil {
				return
			}
			var from atomic.Pointer[string]
			var both sync.WaitGroup
			for _, ends := range [][2]net.Conn{{in, out}, {out, in}} {
				both.Go(func() {
					c.carry(ends[0], ends[1], to.name, &from, ends[0] == in)
					_, _ = in.Close(), out.Close()
				})
			}
			both.Wait()
		}()
	}
}

func (c *natsCluster) carry(in io.Reader, out io.Writer, to string, from *atomic.Pointer[string], fromOpener bool) {
	dropped := false
	for buffer := make([]byte, 64<<10); ; {
		n, err := in.Read(buffer)
		if m := serverName.FindSubmatch(buffer[:n]); m != nil && fromOpener {
			from.CompareAndSwap(nil, new(string(m[1])))
		}
		cut, opener := c.isolated.Load(), from.Load()
		switch {
		case err != nil:
			return
		case cut != nil && (*cut == to || (opener != nil && *cut == *opener)):
			dropped = true
		case dropped: // the stream has a hole
			return
		default:
			if _, err := out.Write(buffer[:n]); err != nil {
				return
			}
		}
	}
}
