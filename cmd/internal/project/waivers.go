package project

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bpfstack/bpfstack/cmd/internal/near"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/waiver"
)

func (r *reader) waivers(list *yaml.Node) {
	const example = "{rule: uninitialized-read, variable: id, reason: it is always written}"
	for _, item := range r.content(list, yaml.SequenceNode, "a list of waivers, each like - "+example) {
		failures := len(r.failures)
		values := r.fields(item, "a waiver such as "+example,
			"rule", "file", "function", "variable", "program", "object", "reason")
		if values["rule"] == nil || values["reason"] == nil {
			if len(r.failures) == failures {
				r.fail(item.Line, errors.New("a waiver needs a rule and a reason"))
			}
			continue
		}
		reason := r.word(values["reason"], "the reason why the caution is harmless")
		r.file.waiverLines = append(r.file.waiverLines, item.Line)
		r.file.Waivers = append(r.file.Waivers, waiver.Waiver{
			Rule: r.waivedRule(values["rule"]), Reason: strings.TrimSpace(reason.Text),
			File: r.glob(values["file"]).Text, Function: r.glob(values["function"]).Text,
			Variable: r.glob(values["variable"]).Text, Program: r.glob(values["program"]).Text,
			Object: r.glob(values["object"]).Text,
		})
	}
}

func (r *reader) waivedRule(node *yaml.Node) model.Rule {
	rule := r.word(node, "a rule such as uninitialized-read")
	known := lists.Map(waiver.Rules, func(rule model.Rule) string { return string(rule) })
	if rule.Text != "" && !slices.Contains(known, rule.Text) {
		err := fmt.Errorf("%q is no rule whose cautions can be waived", rule.Text)
		r.fail(rule.Line, near.Suggest(err, rule.Text, known))
	}
	return model.Rule(rule.Text)
}

// RefuseWaivers returns an error for each of the waivers that match nothing, which are given by index.
func (f *File) RefuseWaivers(unmatched []int) error {
	var failures []error
	for _, i := range unmatched {
		failures = append(failures, f.At(f.waiverLines[i], fmt.Errorf("this waiver of %s matches no caution: "+
			"remove it, or replace it with the entry that check --strict prints", f.Waivers[i].Rule)))
	}
	return errors.Join(failures...)
}
