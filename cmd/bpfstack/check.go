package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/cmd/internal/driver"
	"github.com/bpfstack/bpfstack/cmd/internal/sourcefile"
	"github.com/bpfstack/bpfstack/exporters"
	"github.com/bpfstack/bpfstack/model/budget"
)

// checker holds the flags of check.
type checker struct {
	load    *loadFlags
	outputs *outputs[*budget.Result]
	options exporters.Options
	gate    driver.Gate

	max, warn  []string
	maxGrowth  string
	sourceRoot string
}

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Fail if a kernel would reject a program, or a stack budget is exceeded",
		Long: `Exit with status 1 if a kernel's stack rules would reject a program, a budget is exceeded, or a
depth cannot be bounded. Each failure says by how many bytes, along which chain, and what takes them.

A budget is bytes (448) or a percentage of the kernel's limit (90%), and a depth equal to it passes.
GLOB=BUDGET covers only the programs that match, and OBJECT_GLOB:GLOB=BUDGET only those in some objects.
One for some objects wins over one for all, an exact name over a glob, and a glob over a bare budget.

.bpfstack.yaml can hold the paths, kernels, budgets and configurations, so that "bpfstack check" is the
whole gate. "bpfstack init" writes one. A flag replaces the same setting, for the programs that it covers.

No programs, a glob that matches none and an unreadable input are status 2.`,
		Example: `  bpfstack check --kernel 6.12 --program 'padded_*' testdata/waste.o
  bpfstack check --warn 75% --max 90% --max 'debug_*=64' testdata/waste.o
  bpfstack check --baseline main.json --max-growth 32 --format github build`,
		Args: cobra.ArbitraryArgs,
	}
	c := &checker{load: addGateFlags(cmd), outputs: addOutputFlags(cmd, exporters.CheckFormats())}
	addProgramFlag(cmd, &c.gate.Policy.Programs)
	flags := cmd.Flags()
	flags.StringArrayVar(&c.max, "max", nil,
		"fail a program that is deeper than `[[OBJECT_GLOB:]GLOB=]BUDGET`; may repeat")
	flags.StringArrayVar(&c.warn, "warn", nil, "warn of a program that is deeper than `BUDGET`, given as for --max")
	flags.StringArrayVar(&c.gate.Baselines, "baseline", nil,
		"compare with `FILE`: a saved report, an object or a folder; may repeat, and all are joined")
	flags.StringVar(&c.maxGrowth, "max-growth", "",
		"fail a program that is more than `BYTES` deeper than in the baseline (default 0)")
	flags.BoolVar(&c.gate.Policy.AllowUnknown, "allow-unknown", false, "only warn of a depth that cannot be bounded")
	flags.BoolVar(&c.gate.Policy.Strict, "strict", false, "fail on a caution: a refusal that the kernel may give")
	flags.StringVar(&c.sourceRoot, "source-root", "",
		"give source paths relative to `DIR` (default: the enclosing git checkout, or else the current folder)")
	flags.BoolVar(&c.options.All, "all", false, "shorten no list in text and Markdown")
	cmd.RunE = c.run
	return cmd
}

func (c *checker) run(cmd *cobra.Command, paths []string) error {
	paths, err := c.load.inputs(paths)
	if err != nil {
		return err
	}
	if err := c.completeGate(cmd, paths); err != nil {
		return err
	}
	result, err := c.load.Check(paths, c.gate)
	if result == nil {
		return err
	}
	err = errors.Join(c.outputs.write(cmd, result, c.options), err)
	c.outputs.sayUnwritten(cmd, exporters.CheckNotes(result))
	if result.Passed {
		return err
	}
	if !slices.Contains(c.outputs.paths, standardStream) {
		say(cmd, exporters.CheckSummary(result))
	}
	return errors.Join(err, errCheckFailed)
}

// completeGate fills in the parts that flags do not set themselves.
func (c *checker) completeGate(cmd *cobra.Command, paths []string) error {
	file, policy, baselines := &c.load.Project, &c.gate.Policy, c.gate.Baselines
	var maxErr, warnErr, growthErr error
	// A flag outranks the file for the programs that it covers, and leaves the others their budgets.
	policy.Max, maxErr = appendBudgets(file.Max, c.max)
	policy.Warn, warnErr = appendBudgets(file.Warn, c.warn)
	if !cmd.Flags().Changed("allow-unknown") {
		policy.Allowances = file.Allowances
	}
	if cmd.Flags().Changed("max-growth") {
		policy.MaxGrowth, growthErr = budget.ParseBytes(c.maxGrowth)
	}
	repository, rootErr := sourcefile.NewRepository(cmp.Or(c.sourceRoot, sourcefile.Checkout()))
	policy.Locate, c.options.ReadSource = repository.Locate, repository.Read
	c.gate.Short = c.outputs.usesOnly("text", "markdown") && !c.options.All

	switch {
	case maxErr != nil:
		return fmt.Errorf("--max: %w", maxErr)
	case warnErr != nil:
		return fmt.Errorf("--warn: %w", warnErr)
	case rootErr != nil:
		return fmt.Errorf("--source-root: %w", rootErr)
	case growthErr != nil:
		return fmt.Errorf("--max-growth: %w", growthErr)
	// An empty value is most likely a shell variable that was never set, and must not loosen the check.
	case slices.Contains(baselines, ""), len(baselines) == 0 && cmd.Flags().Changed("max-growth"):
		return errors.New("growth is measured from --baseline FILE, which is missing")
	case slices.Contains(baselines, standardStream) && slices.Contains(paths, standardStream):
		return errors.New("standard input cannot be both the baseline and an input")
	}
	return nil
}

func appendBudgets(budgets []budget.Budget, texts []string) ([]budget.Budget, error) {
	for _, text := range texts {
		parsed, err := budget.Parse(text)
		if err != nil {
			return nil, err
		}
		budgets = append(budgets, parsed)
	}
	return budgets, nil
}
