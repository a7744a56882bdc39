package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

const (
	mostNodes    = 40
	mostTailHops = 3
	tailEdge     = "tail"
)

// graph is what a program calls and tail-calls, laid out from left to right.
type graph struct {
	Width, Height int
	Nodes         []*node
	Edges         []*edge
	// LeftOut counts the functions that the program reaches but the drawing omits.
	LeftOut int
}

type node struct {
	Link          link
	Label, Detail string
	// Class is "program", "function" or "open", which is a target that the object does not give.
	Class   string
	OnChain bool
	// Rejected marks a program that the kernel refuses.
	Rejected bool
	// Via says how the node is reached, unless that is by plain calls.
	Via         string
	severalWays bool
	box

	function *model.Function
	// runIn is the program as a part of which the function runs, if the report has it.
	runIn    *model.Program
	tailHops int
	column   int
	out      []*edge
}

type edge struct {
	// Class is a [model.CallKind] or tailEdge.
	Class   string
	OnChain bool
	Path    string
	// From and To are places in the graph's Nodes.
	From, To int

	from, to *node
	// back marks an edge that closes a cycle.
	back bool
}

// branch is a way out of a function. Its target is empty if user space decides it.
type branch struct {
	target       model.FunctionID
	class, label string
}

func branches(function *model.Function) []branch {
	var result []branch
	if function == nil {
		return nil
	}
	for _, call := range function.Calls {
		b := branch{target: call.Callee, class: string(call.Kind)}
		if call.Kind != model.CallDirect {
			b.label = b.class
		}
		result = append(result, b)
	}
	for _, call := range function.TailCalls {
		array := cmp.Or(clip(call.Map, 120), "?")
		open := call.Unresolved
		for _, target := range call.Targets {
			label := fmt.Sprintf("%s[%d]", array, target.Index)
			if call.Declared && call.AnyIndex {
				label = array + "[?]"
			}
			if len(call.Only) > 0 {
				label += " for " + clip(strings.Trim(fmt.Sprint(call.Only), "[]"), 40)
			}
			result = append(result, branch{target.Program, tailEdge, label})
			open = open && target.Program != ""
		}
		if open {
			result = append(result, branch{"", tailEdge, array + "[?]"})
		}
	}
	return result
}

// newGraph returns nil for a program that calls nothing. It emphasises the chain.
func newGraph(o *object, program *model.Program, chain []model.Step) *graph {
	if len(branches(o.functions[program.ID])) == 0 {
		return nil
	}
	// The chain is always drawn. The rest is added nearest first, while there is room.
	g := &graph{}
	nodes := map[model.FunctionID]*node{}
	add := func(id model.FunctionID, tailHops int, runIn *model.Program) {
		nodes[id] = newNode(o, id, tailHops, runIn, chain)
		g.Nodes = append(g.Nodes, nodes[id])
	}
	add(program.ID, 0, program)
	follows := map[*node]*node{}
	for i, step := range chain {
		if nodes[step.Function] == nil {
			add(step.Function, 0, program)
		}
		nodes[step.Function].OnChain = true
		if i > 0 {
			follows[nodes[chain[i-1].Function]] = nodes[step.Function]
		}
	}
	for i := 0; i < len(g.Nodes); i++ { //nolint:intrange // The list grows.
		from := g.Nodes[i]
		for _, b := range branches(from.function) {
			hops, runIn := from.tailHops, from.runIn
			if b.class == tailEdge {
				hops, runIn = hops+1, o.programs[b.target]
			}
			// What another program calls is for its own view, unless the run goes on from there.
			aside := from.tailHops > 0 && b.class != tailEdge && !o.jumpers[b.target]
			if nodes[b.target] == nil && len(g.Nodes) < mostNodes && hops <= mostTailHops && !aside {
				add(b.target, hops, runIn)
			}
			if to := nodes[b.target]; to != nil {
				g.connect(from, to, b, follows[from] == to && b.class != tailEdge)
			}
		}
	}
	for _, function := range model.Reached(o.functions, program.ID) {
		if nodes[function.ID] == nil {
			g.LeftOut++
		}
	}
	g.addLabels()
	g.layOut()
	return g
}

func newNode(o *object, id model.FunctionID, tailHops int, runIn *model.Program, chain []model.Step) *node {
	n := &node{
		Link: o.functionLink(id), Class: "function", Detail: "not in this report",
		function: o.functions[id], runIn: runIn, tailHops: tailHops,
	}
	if n.function != nil {
		loaded := *n.function
		loaded.Frame = o.loadedFrame(n.function, runIn, chain)
		n.Detail = "frame " + words.Frame(&loaded)
		if n.function.Declared {
			n.Detail += " as declared"
		}
	}
	if id == "" {
		n.Link.Text, n.Class, n.Detail = "unknown", "open", unknownTarget
	} else if program := o.programs[id]; program != nil {
		n.Class, n.Rejected = "program", program.Verdict == model.Rejected
		if tailHops > 0 {
			n.Link, n.Detail = o.programLink(id), n.Detail+", depth "+words.Depth(program)
		}
		if n.Rejected {
			n.Detail = "✕ rejected, " + n.Detail
		}
	}
	return n
}

// loadedFrame is the frame that the chain shows, or else the most that any way to load the program leaves.
func (o *object) loadedFrame(function *model.Function, program *model.Program, chain []model.Step) model.FrameSize {
	if function.Frame == model.UnknownFrame || program == nil || len(program.Loadings) == 0 {
		return function.Frame
	}
	if i := slices.IndexFunc(chain, func(s model.Step) bool { return s.Function == function.ID }); i >= 0 {
		return model.FrameSize(chain[i].Frame)
	}
	var most model.Bytes
	for _, loading := range program.Loadings {
		i := slices.IndexFunc(loading.Frames, func(f model.LoadedFrame) bool { return f.Function == function.ID })
		if i < 0 {
			return function.Frame
		}
		unused, _ := loading.Frames[i].Narrowed.Range(o.dialects)
		most = max(most, loading.Frames[i].FullFrame-unused)
	}
	return min(function.Frame, model.FrameSize(most))
}

func (g *graph) addLabels() {
	names := distinct(lists.Map(g.Nodes, func(n *node) string { return n.Link.Text }))
	for _, n := range g.Nodes {
		n.Label = newLabel(n.Link.Text, names).clip(240)
	}
}

// connect draws one edge for all branches of a class between two nodes.
func (g *graph) connect(from, to *node, b branch, onChain bool) {
	switch {
	case b.label == "" || to.Via == b.label || to.severalWays || to == g.Nodes[0]:
	case to.Via == "":
		to.Via = b.label
	default:
		to.Via, to.severalWays = to.Via+", …", true
	}
	if slices.ContainsFunc(from.out, func(e *edge) bool { return e.to == to && e.Class == b.class }) {
		return
	}
	e := &edge{Class: b.class, OnChain: onChain, from: from, to: to}
	e.From, e.To = slices.Index(g.Nodes, from), slices.Index(g.Nodes, to)
	from.out = append(from.out, e)
	g.Edges = append(g.Edges, e)
}
