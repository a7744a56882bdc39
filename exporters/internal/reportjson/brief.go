package reportjson

import (
	"cmp"
	"path"
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/verifier"
)

const briefNote = "Saved with --brief: no slots or source lines."

// briefObject gives each program and function one line, so that a change to a function changes only its own lines.
func (b *jsonBuffer) briefObject(object *model.Object, index int) {
	b.startEntry(objectDepth, index)
	b.openLine(objectHead{Object: object})
	listOfLines(b, objectDepth, "programs", filled(object.Programs, fillProgram))
	listOfLines(b, objectDepth, "functions", object.Functions)
	b.closeStruct(objectDepth)
}

// briefOf returns a baseline to commit. It holds all that a verdict rests on, and no position in the source.
func briefOf(report *model.Report) (*model.Report, error) {
	brief := *report
	brief.NativeObjects = 0
	brief.Objects, brief.Unreadable = make([]model.Object, len(report.Objects)), nil
	paths := briefPaths(report.Objects)
	for i := range report.Objects {
		brief.Objects[i] = shortenedObject(&report.Objects[i], paths[i])
	}
	for _, input := range report.Unreadable {
		brief.Unreadable = append(brief.Unreadable,
			model.Unreadable{Path: words.BaseName(input.Path), Cause: "could not be read"})
	}
	if report.Kernel == "" {
		return &brief, nil
	}
	// Messages quote lines, so the programs are judged anew without them.
	kernel, err := verifier.KernelOf(report)
	if err == nil {
		verifier.JudgeEach(&brief, kernel, kernel.For)
		dropInstructions(&brief)
	}
	return &brief, err
}

// dropInstructions takes out of the findings what a brief report's faults no longer know.
func dropInstructions(brief *model.Report) {
	for _, object := range brief.Objects {
		for i := range object.Programs {
			for _, findings := range [][]model.Violation{object.Programs[i].Violations, object.Programs[i].Cautions} {
				for n := range findings {
					findings[n].Instruction = nil
				}
			}
		}
	}
}

// briefPaths gives each object its path below the folder that was given, or where several have one,
// as much more as tells them apart.
func briefPaths(objects []model.Object) []string {
	paths := lists.Map(objects, func(o model.Object) string { return o.Path })
	short, users := words.NewShortPaths(slices.Values(paths)), map[string]int{}
	for i := range objects {
		users[objects[i].RelativePath]++
	}
	for i := range objects {
		paths[i] = cmp.Or(objects[i].RelativePath, path.Base(paths[i]))
		if users[objects[i].RelativePath] > 1 {
			paths[i] = short.Of(objects[i].Path)
		}
	}
	return paths
}

func shortenedObject(object *model.Object, path string) model.Object {
	brief := model.Object{
		Path: path, RelativePath: object.RelativePath, InFolder: object.InFolder, Warnings: []model.Warning{},
		Notes: []string{briefNote}, Analysis: object.Analysis, Compiler: object.Compiler, Settings: object.Settings,
		Target: object.Target, BTF: object.BTF, Programs: filled(object.Programs, shortenProgram),
		Functions: filled(object.Functions, shortenFunction),
	}
	// A constant that is left open and decides nothing would only make noise.
	matters := map[string]bool{}
	for i := range object.Programs {
		for _, loading := range object.Programs[i].Loadings {
			for _, condition := range loading.When {
				matters[condition.Constant] = true
			}
		}
	}
	brief.Constants = slices.DeleteFunc(slices.Clone(object.Constants), func(c model.Constant) bool {
		return c.Value == "" && !matters[c.Name]
	})
	slices.SortFunc(brief.Programs, func(a, b model.Program) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(brief.Functions, func(a, b model.Function) int { return cmp.Compare(a.ID, b.ID) })
	return brief
}

func shortenProgram(p *model.Program) {
	p.Advice, p.Plan = nil, nil
	p.Faults = filled(p.Faults, func(f *model.Fault) {
		f.Path = nil
		f.Instruction, f.OwnerInstruction, f.Position = 0, 0, model.Position{}
	})
	p.Mischarges = filled(p.Mischarges, func(m *model.Mischarge) { m.Instruction, m.Position = 0, model.Position{} })
}

func shortenFunction(f *model.Function) {
	f.Position, f.Instructions, f.Slots, f.Peak, f.Source, f.Records = model.Position{}, 0, []model.Slot{}, nil, nil,
		nil
	f.Spelled, f.OffsetsInferred, f.Unoptimized, f.DefinedIn = 0, false, false, ""
	f.Unknowns = slices.Compact(filled(f.Unknowns, func(u *model.Unknown) {
		*u = model.Unknown{Kind: u.Kind, Reason: u.Reason, Kernels: u.Kernels}
	}))
	f.Calls = filled(f.Calls, func(call *model.Call) { call.Instruction, call.Position = 0, model.Position{} })
	sites := []model.TailCall{}
	for _, site := range f.TailCalls {
		site.Instruction, site.Position, site.Targets = 0, model.Position{}, orEmpty(site.Targets)
		if !slices.ContainsFunc(sites, func(other model.TailCall) bool { return words.SameJump(&site, &other) }) {
			sites = append(sites, site)
		}
	}
	f.TailCalls = sites
}
