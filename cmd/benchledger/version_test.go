package main

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRecordedSource(t *testing.T) {
	const pseudo = "v0.0.0-20260105100000-0123456789ab"
	inCheckout := []debug.BuildSetting{{Key: "vcs", Value: "git"}, {Key: "vcs.revision", Value: "fedcba"}}
	for _, c := range []struct {
		recorded        string
		settings        []debug.BuildSetting
		version, commit string
	}{
		{"(devel)", nil, "", ""},
		{"v1.2.3", nil, "v1.2.3", ""},
		{pseudo, nil, pseudo, "0123456789ab"},
		{"v1.2.3+dirty", inCheckout, "v1.2.3+dirty", "fedcba"},
	} {
		version, commit := recordedSource(&debug.BuildInfo{Main: debug.Module{Version: c.recorded}, Settings: c.settings})
		assert.Equal(t, [2]string{c.version, c.commit}, [2]string{version, commit})
	}
}
