package check

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// The part of SARIF 2.1.0 that a check needs.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifDriver struct {
		Name  string      `json:"name"`
		Rules []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               model.Rule `json:"id"`
		ShortDescription sarifText  `json:"shortDescription"`
		FullDescription  sarifText  `json:"fullDescription"`
		Help             sarifText  `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifInvocation struct {
		Successful    bool          `json:"executionSuccessful"`
		Notifications []sarifNotice `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNotice struct {
		Level   string    `json:"level"`
		Message sarifText `json:"message"`
	}
	sarifResult struct {
		RuleID model.Rule `json:"ruleId"`
		sarifNotice
		Locations    []sarifLocation    `json:"locations"`
		Fingerprints map[string]string  `json:"partialFingerprints"`
		Suppressions []sarifSuppression `json:"suppressions"`
	}
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Status        string `json:"status"`
		Justification string `json:"justification"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine   int `json:"startLine"`
				StartColumn int `json:"startColumn"`
				EndLine     int `json:"endLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

func sarifRules() (rules []sarifRule) {
	for _, row := range slices.Concat(model.Rules, budget.Rules) {
		rules = append(rules, sarifRule{row.Rule, sarifText{row.Title}, sarifText{row.Why}, sarifText{row.Cure}})
	}
	return rules
}

// sarifSyntax matches what a viewer would take for a link or a placeholder in a message.
var sarifSyntax = strings.NewReplacer("](", "] (", "{", "{{", "}", "}}")

// mostSARIFResults is how many GitHub keeps of one run.
const mostSARIFResults = 5000

// WriteSARIF writes the findings for code scanning.
func WriteSARIF(w io.Writer, result *budget.Result, options render.Options) error {
	invocation := sarifInvocation{Successful: len(result.Unreadable) == 0}
	for _, input := range result.Unreadable {
		message := sarifText{sarifSyntax.Replace(table.Printable(unreadableText(input)))}
		invocation.Notifications = append(invocation.Notifications, sarifNotice{findingLevels[budget.Fail], message})
	}
	alerts, objects := alertsOf(result), objectPaths(result)
	if left := len(alerts) - mostSARIFResults; left > 0 {
		text := sarifText{"Left out: " + phrase.Quantity(left, "more cause") + ". See bpfstack check --all."}
		invocation.Notifications = append(invocation.Notifications,
			sarifNotice{findingLevels[budget.Warn], text})
		alerts = alerts[:mostSARIFResults]
	}
	run := sarifRun{Invocations: []sarifInvocation{invocation}, Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{"bpfstack", sarifRules()}
	hashes := map[string][]string{}
	for _, alert := range alerts {
		lead, at := alert[0], alert[0].place()
		entry := newSARIFResult(lead, alert.text(result, objects))
		if _, known := hashes[at.File]; !known && options.ReadSource != nil {
			hashes[at.File] = nil
			if source := options.ReadSource(at.File); source != nil {
				hashes[at.File] = lineHashes(source)
			}
		}
		// Where the value is left out, GitHub's upload action adds its own.
		if line := max(at.Line, 1); line <= len(hashes[at.File]) {
			entry.Fingerprints["primaryLocationLineHash"] = hashes[at.File][line-1]
		}
		run.Results = append(run.Results, entry)
	}
	return render.JSON(w, sarifLog{
		Schema:  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		Version: "2.1.0",
		Runs:    []sarifRun{run},
	})
}

func newSARIFResult(lead finding, text string) sarifResult {
	var location sarifLocation
	at := lead.place()
	location.Physical.Artifact.URI = fileURI(cmp.Or(at.File, lead.program.Object))
	// GitHub requires a line, even of an object that has none.
	region := &location.Physical.Region
	region.StartLine, region.StartColumn, region.EndLine = max(at.Line, 1), 1, max(at.Line, 1)
	program := lead.program
	identity := fmt.Appendf(nil, "%q %q %s %s", words.BaseName(program.Object), program.ID, program.Kernel, lead.Rule)
	// SARIF wants the list on every result of a run, or on none.
	suppressions := []sarifSuppression{}
	if lead.Waived != "" {
		suppressions = append(suppressions, sarifSuppression{"external", "accepted", lead.Waived})
	}
	return sarifResult{
		Suppressions: suppressions,
		RuleID:       lead.Rule,
		sarifNotice:  sarifNotice{findingLevels[lead.Status], sarifText{sarifSyntax.Replace(text)}},
		Locations:    []sarifLocation{location},
		Fingerprints: map[string]string{"bpfstack/v1": fmt.Sprintf("%x", sha256.Sum256(identity))},
	}
}

var absolutePath = regexp.MustCompile(`^(/|[A-Za-z]:/)`)

// fileURI gives a relative reference for a relative path, and otherwise a file URI.
func fileURI(file string) string {
	uri := url.URL{Path: path.Clean(words.WithSlashes(file))}
	if absolutePath.MatchString(uri.Path) {
		uri.Scheme, uri.Path = "file", path.Join("/", uri.Path)
	}
	return uri.String()
}
