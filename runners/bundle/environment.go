package bundle

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/child"
)

// buildVariables are what builds and runtimes need. They are whole names, since a toolchain's
// prefix also starts the names of its tokens.
var buildVariables = strings.Fields(`
	PATH HOME USER LOGNAME SHELL TERM TZ TMPDIR TMP TEMP LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME
	XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR SOURCE_DATE_EPOCH DOCKER_CONTEXT
	SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS NO_PROXY no_proxy

	CC CXX FC AR LD CFLAGS CXXFLAGS CPPFLAGS FFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH
	LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH PKG_CONFIG_PATH PKG_CONFIG_LIBDIR CCACHE_DIR SCCACHE_DIR
	CMAKE_PREFIX_PATH CMAKE_GENERATOR CMAKE_BUILD_TYPE CMAKE_BUILD_PARALLEL_LEVEL CMAKE_TOOLCHAIN_FILE VCPKG_ROOT CONAN_HOME
	SDKROOT DEVELOPER_DIR MACOSX_DEPLOYMENT_TARGET

	GOROOT GOPATH GOCACHE GOMODCACHE GOTMPDIR GOENV GOFLAGS GOTOOLCHAIN GOEXPERIMENT GOAMD64 GOARM64 GOPRIVATE GONOPROXY GONOSUMDB
	GOSUMDB GOINSECURE GOGC GOMAXPROCS GOMEMLIMIT GODEBUG CGO_ENABLED CGO_CFLAGS CGO_CXXFLAGS CGO_CPPFLAGS CGO_LDFLAGS

	CARGO_HOME CARGO_TARGET_DIR CARGO_BUILD_JOBS CARGO_NET_OFFLINE RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS RUSTC_WRAPPER RUST_BACKTRACE

	PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONHASHSEED PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE VIRTUAL_ENV CONDA_PREFIX
	PYENV_ROOT PYENV_VERSION PIP_CACHE_DIR PIP_CERT PIP_NO_INDEX PIP_TRUSTED_HOST UV_CACHE_DIR

	JAVA_HOME GRADLE_USER_HOME DOTNET_ROOT NODE_PATH JULIA_DEPOT_PATH

	CUDA_HOME CUDA_PATH CUDA_ROOT CUDACXX CUDAHOSTCXX CUDAARCHS CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDA_CACHE_PATH
	NVIDIA_VISIBLE_DEVICES NVIDIA_DRIVER_CAPABILITIES TORCH_CUDA_ARCH_LIST TRITON_CACHE_DIR
	ROCM_PATH HIP_PATH HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES ONEAPI_ROOT MKLROOT

	OMP_NUM_THREADS OMP_PROC_BIND OMP_PLACES MKL_NUM_THREADS OPENBLAS_NUM_THREADS RAYON_NUM_THREADS JULIA_NUM_THREADS`)

// addressVariables are needed too, but their URLs may hold passwords.
var addressVariables = strings.Fields(`
	HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy GOPROXY DOCKER_HOST
	PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX_URL UV_DEFAULT_INDEX NPM_CONFIG_REGISTRY npm_config_registry`)

var variableName = regexp.MustCompile(`^\w+$`)

// environment is the variables that a solution and a bundle's commands get.
type environment struct {
	pairs []string
	// masks puts names in place of the values that the operator passed.
	masks *strings.Replacer
}

// newEnvironment picks from all the variables that builds need, and those that the operator named.
func newEnvironment(all, named []string, warn func(string)) (*environment, error) {
	for _, name := range named {
		if !variableName.MatchString(name) {
			before, _, _ := strings.Cut(name, "=") // the rest may be a secret
			return nil, fmt.Errorf("--pass-env: give the name of a variable and nothing else, at %.40q", before)
		}
		if child.IsCredential(name) {
			return nil, fmt.Errorf("--pass-env: %s is a credential of benchledger's, which no solution gets", name)
		}
	}
	e := &environment{pairs: []string{}} // nil would stand for all
	var passed [][2]string
	for _, pair := range child.WithoutCredentials(all) {
		name, value, _ := strings.Cut(pair, "=")
		given := value
		switch {
		case slices.Contains(named, name):
			passed = append(passed, [2]string{value, "$" + name})
		case slices.Contains(addressVariables, name) && strings.ContainsAny(value, "@?#;"):
			given = events.SafeURL(value)
		case slices.Contains(addressVariables, name), slices.Contains(buildVariables, name):
			given = events.SafeText(value)
		default:
			continue
		}
		if given != value {
			warn(fmt.Sprintf("%s is passed without its login or query; --pass-env %[1]s shows those to the solution", name))
		}
		e.pairs = append(e.pairs, name+"="+given)
	}
	e.masks = newMasks(passed)
	return e, nil
}

func newMasks(valuesAndNames [][2]string) *strings.Replacer {
	const shortest = 4 // anything shorter would match by chance
	// The longest go first, since one value may start another.
	slices.SortFunc(valuesAndNames, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	var replacements []string
	for _, pair := range valuesAndNames {
		for line := range strings.Lines(pair[0]) { // a note quotes one line
			line = strings.TrimSpace(line)
			if len(line) >= shortest {
				replacements = append(replacements, line, pair[1])
			}
		}
	}
	return strings.NewReplacer(replacements...)
}

// note makes one line that is fit for the log of text, which may quote whatever a command printed.
func (e *environment) note(text string) string { return e.line(text, 400) }

// line is [environment.note] with at most so many characters.
func (e *environment) line(text string, most int) string {
	runes := []rune(strings.Join(strings.Fields(events.SafeText(e.masks.Replace(text))), " "))
	if len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return string(runes)
}
