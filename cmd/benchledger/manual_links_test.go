package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	manualLink        = regexp.MustCompile(`\]\(([^)]+)\)`)
	manualHeading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	manualPunctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors names the headings as GitHub does.
func (p manualPage) anchors() (anchors []string) {
	for _, heading := range manualHeading.FindAllStringSubmatch(p.prose, -1) {
		anchors = append(anchors, strings.ReplaceAll(manualPunctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestManualLinksResolve(t *testing.T) {
	eachManualPage(t, func(t *testing.T, page manualPage) {
		seen := map[string]bool{}
		for _, anchor := range page.anchors() {
			assert.False(t, seen[anchor], "two headings are #%s, so a link may reach the wrong one", anchor)
			seen[anchor] = true
		}
		for _, link := range manualLink.FindAllStringSubmatch(manualSpan.ReplaceAllString(page.prose, "code"), -1) {
			if strings.Contains(link[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link[1], "#")
			target := page.path
			if file != "" {
				target = filepath.Join(filepath.Dir(page.path), file)
			}
			if _, err := os.Stat(target); assert.NoError(t, err) && anchor != "" {
				assert.Contains(t, readManualPage(t, target).anchors(), anchor, link[1])
			}
		}
	})
}
