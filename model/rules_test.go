package model_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/waiver"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryRuleHasARow(t *testing.T) {
	constant := regexp.MustCompile(`\bRule\w+ +(?:model\.)?Rule = "(.*)"`)
	for path, rows := range map[string][]model.RuleRow{"rules.go": model.Rules, "budget/rules.go": budget.Rules} {
		declared := constant.FindAllStringSubmatch(read(t, path), -1)
		for _, match := range declared {
			if !slices.ContainsFunc(rows, func(row model.RuleRow) bool { return string(row.Rule) == match[1] }) {
				t.Errorf("%s has no row in Rules of model/%s", match[1], path)
			}
		}
		if len(declared) < len(rows) {
			t.Errorf("model/%s has %d rows for %d constants", path, len(rows), len(declared))
		}
	}
}

func TestSchemasListEveryRule(t *testing.T) {
	enum := regexp.MustCompile(`"rule": \{"enum": (\[[^]]*"out-of-bounds"[^]]*\])`)
	type list struct {
		of    string
		rules []model.Rule
	}
	for name, lists := range map[string][]list{
		"report":  {{"fault", model.LocalRules}, {"violation", slices.Concat(model.ChainRules, model.LocalRules)}},
		"project": {{"waiver", waiver.Rules}},
	} {
		path := "docs/" + name + ".schema.json"
		enums := enum.FindAllStringSubmatch(read(t, "../"+path), -1)
		if len(enums) != len(lists) {
			t.Fatalf("%s has %d enums of rules, want %d", path, len(enums), len(lists))
		}
		for i, want := range lists {
			var listed []model.Rule
			if err := json.Unmarshal([]byte(enums[i][1]), &listed); err != nil {
				t.Fatal(err)
			}
			for _, rule := range want.rules {
				if !slices.Contains(listed, rule) {
					t.Errorf("%s is not in the rule enum of a %s in %s", rule, want.of, path)
				}
			}
		}
	}
}

func TestManualListsEveryRule(t *testing.T) {
	page := read(t, "../docs/refusals.md")
	for _, row := range model.Rules {
		if !strings.Contains(page, "\n| `"+string(row.Rule)+"` |") {
			t.Errorf("%s has no row in docs/refusals.md", row.Rule)
		}
	}
}
