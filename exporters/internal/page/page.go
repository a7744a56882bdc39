// Package page renders a report as one HTML file.
//
// The page is an overview and a view for each program and function. CSS shows the view that the
// address names, so links work without scripts. This package turns the model into geometry and
// wording; all markup is in the templates, which escape whatever comes from an object.
package page

import (
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/verifier"
	"github.com/bpfstack/bpfstack/templates"
)

// Write writes the page.
func Write(w io.Writer, report *model.Report) error {
	return write(w, report, embeddedRuntime(), contentBudget)
}

// runtime is the ECharts library. Script is empty in a build that does not embed it.
type runtime struct {
	Script                  template.JS
	License                 string
	Version, URL, Integrity string
	// Patience is how many seconds a download may stall.
	Patience int
}

func embeddedRuntime() runtime {
	return runtime{
		Script:    template.JS(asset(templates.EChartsScript)),
		License:   asset(templates.EChartsLicense),
		Version:   templates.EChartsVersion,
		URL:       templates.EChartsURL,
		Integrity: templates.EChartsIntegrity,
		Patience:  15,
	}
}

// asset returns an embedded file, or nothing if this build lacks it.
func asset(name string) string {
	data, _ := templates.Files.ReadFile(name)
	return string(data)
}

// assets joins the embedded files that match, in the order of their names.
func assets(pattern string) string {
	names, _ := fs.Glob(templates.Files, pattern)
	var text strings.Builder
	for _, name := range names {
		text.WriteString(asset(name))
	}
	return text.String()
}

type document struct {
	Title, Kernel string
	Policy        string
	Style         template.CSS
	Script        template.JS
	Runtime       runtime
	ChartOptions  chartOptions
	Overview      template.HTML
	*contents
}

func write(w io.Writer, report *model.Report, echarts runtime, budget int) error {
	objects := newObjects(report)
	programs, functions := programFamilies(objects), functionFamilies(objects)
	overview, err := render("overview", newOverview(report, objects, programs, functions))
	if err != nil {
		return err
	}
	views, err := fit(byInterest(programs, functions), max(budget-weight(overview), budget/4))
	if err != nil {
		return err
	}
	overview = views.markLinks(overview)
	script := template.JS(assets("script/*.js") + asset("page.js"))
	return markup().ExecuteTemplate(w, "page", document{
		Title:        title(report),
		Kernel:       kernelLabel(report),
		Policy:       contentPolicy(script, echarts),
		Style:        template.CSS(asset("page.css") + assets("style/*.css")),
		Script:       script,
		Runtime:      echarts,
		ChartOptions: newChartOptions(),
		Overview:     overview,
		contents:     views,
	})
}

func title(report *model.Report) string {
	if len(report.Objects) == 1 {
		return shortPath(&report.Objects[0])
	}
	return phrase.Quantity(len(report.Objects), "object")
}

// kernelLabel is empty where no rules apply.
func kernelLabel(report *model.Report) string {
	kernel, err := verifier.KernelOf(report)
	if err != nil || report.Kernel == "" {
		return report.Kernel
	}
	return kernel.Label()
}

// contentPolicy lets the browser run our two scripts, and nothing else run or load.
func contentPolicy(script template.JS, echarts runtime) string {
	source := "'" + echarts.Integrity + "'; connect-src blob: " + echarts.URL
	if echarts.Script != "" {
		source = hashSource(echarts.Script)
	}
	return "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'unsafe-inline'; " +
		"script-src " + hashSource(script) + " " + source
}

// hashSource hashes a script as a browser does, which is after it has read CRLF as LF.
func hashSource(script template.JS) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(string(script), "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// markup parses the templates without their line breaks and indentation,
// which would otherwise be a good part of a large page.
var markup = sync.OnceValue(func() *template.Template {
	text := regexp.MustCompile(`([>}])\s*\n\s*`).ReplaceAllString(assets("html/*.html"), "$1")
	text = regexp.MustCompile(`\s*\n\s*`).ReplaceAllString(text, " ")
	set := template.New("").Funcs(template.FuncMap{
		"count": phrase.Quantity[int], "bytes": byteCount, "minus": minus, "place": place, "source": source,
		"add": func(a, b int) int { return a + b }, "withCode": withCode, "join": strings.Join,
		"depth": words.Depth, "margin": marginText, "frame": words.Frame,
		"rules": rulesOf, "cautionRules": words.RulesOfCautions,
	})
	return template.Must(set.Parse(text))
})

func render[View any](name string, view View) (template.HTML, error) {
	var out strings.Builder
	err := markup().ExecuteTemplate(&out, name, view)
	return template.HTML(out.String()), err
}
