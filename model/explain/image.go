package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
	"github.com/bpfstack/bpfstack/model/internal/assembly"
	"github.com/bpfstack/bpfstack/model/internal/verifierlog"
)

// image is a program as a loader hands it to the kernel.
type image struct {
	program
	order []*model.Function
	// starts holds the number of each function's first instruction.
	starts map[*model.Function]verifierlog.Index
}

// imagesOf returns the program in each order that some loader gives it.
func imagesOf(p program) []*image {
	images := []*image{newImage(p, p.depthFirst())}
	if order := p.breadthFirst(); !slices.Equal(order, images[0].order) {
		images = append(images, newImage(p, order))
	}
	return images
}

func newImage(p program, order []*model.Function) *image {
	m := &image{program: p, order: order, starts: map[*model.Function]verifierlog.Index{}}
	var next verifierlog.Index
	for _, function := range order {
		m.starts[function] = next
		next += verifierlog.Index(len(function.Trace))
	}
	return m
}

// referenced returns the functions that one calls or takes the address of, in the order of its instructions.
func (p program) referenced(function *model.Function) []*model.Function {
	var callees []*model.Function
	for i := range function.Trace {
		if id := function.Trace[i].Callee; id != "" && p.functions[id] != nil {
			callees = append(callees, p.functions[id])
		}
	}
	return callees
}

// depthFirst is the order of libbpf and aya, which append a function where they first meet it.
func (p program) depthFirst() []*model.Function {
	var order []*model.Function
	seen := map[*model.Function]bool{}
	var visit func(*model.Function)
	visit = func(function *model.Function) {
		if function == nil || seen[function] {
			return
		}
		seen[function], order = true, append(order, function)
		for _, callee := range p.referenced(function) {
			visit(callee)
		}
	}
	visit(p.functions[p.ID])
	for _, call := range p.functions[p.ID].Calls {
		if call.Kind == model.CallException {
			visit(p.functions[call.Callee])
		}
	}
	return order
}

// breadthFirst is the order of cilium/ebpf, which takes each function's callees by name.
func (p program) breadthFirst() []*model.Function {
	order := []*model.Function{p.functions[p.ID]}
	seen := map[*model.Function]bool{order[0]: true}
	for i := 0; i < len(order); i++ {
		callees := p.referenced(order[i])
		slices.SortFunc(callees, func(a, b *model.Function) int { return cmp.Compare(a.Name, b.Name) })
		for _, callee := range callees {
			if !seen[callee] {
				seen[callee], order = true, append(order, callee)
			}
		}
	}
	return order
}

// point is an instruction of a function.
type point struct {
	function *model.Function
	at       model.InstructionIndex
}

func (p point) instruction() *model.Instruction { return &p.function.Trace[p.at] }
func (p point) decoded() insn.Instruction       { return insn.Instruction(p.instruction().Raw) }
func (p point) text() string                    { return assembly.Text(p.function.Trace, p.at) }

func (p point) site() Site {
	instruction := p.instruction()
	return Site{
		Function: p.function.Label(), File: instruction.File, Line: instruction.Line,
		Source: strings.TrimSpace(instruction.Text), Instruction: &p.at, Assembly: p.text(),
	}
}

// indexOf returns the number that the kernel gives an instruction.
func (m *image) indexOf(p point) verifierlog.Index {
	return m.starts[p.function] + verifierlog.Index(p.at)
}

// locate is the reverse of indexOf.
func (m *image) locate(index verifierlog.Index) (point, bool) {
	after, _ := slices.BinarySearchFunc(m.order, index, func(f *model.Function, index verifierlog.Index) int {
		return cmp.Or(cmp.Compare(m.starts[f], index), -1)
	})
	function := m.order[max(after-1, 0)]
	p := point{function, model.InstructionIndex(index - m.starts[function])}
	return p, p.exists()
}

// spot is an instruction that the kernel may have refused.
type spot struct {
	*image
	point
	// callers holds the calls that are under way, innermost first, as far as they are known.
	callers []point
	// before holds the last instructions of the path to it, latest first.
	before []point
}

func (s spot) same(other spot) bool { return s.Program == other.Program && s.point == other.point }

// mostBefore is how far back a value is followed.
const mostBefore = 256

// follow returns the spot at the end of a path.
func (m *image) follow(path []verifierlog.Index) (spot, bool) {
	if len(path) == 0 {
		return spot{}, false
	}
	last, ok := m.locate(path[len(path)-1])
	if !ok {
		return spot{}, false
	}
	s, returned, next := spot{image: m, point: last}, 0, last
	for _, index := range slices.Backward(path[:len(path)-1]) {
		current, ok := m.locate(index)
		if !ok {
			break
		}
		decoded := current.decoded()
		entered := next.at == 0 && decoded.IsCall()
		// The verifier starts afresh at a global function, and comes back to a branch that it has put off.
		if current.function != next.function && !entered && (decoded.Kind() != insn.Exit || next.at == 0) {
			break
		}
		switch {
		case decoded.Kind() == insn.Exit:
			returned++
		case entered && returned > 0:
			returned--
		case entered:
			s.callers = append(s.callers, current)
		}
		if len(s.before) < mostBefore {
			s.before = append(s.before, current)
		}
		next = current
	}
	return s, true
}

// callsOf returns the calls in the image that run a function: directly, or as the next after a load of its address.
func (m *image) callsOf(callee *model.Function) []point {
	var calls []point
	for _, function := range m.order {
		loaded := false
		for at := range model.InstructionIndex(len(function.Trace)) {
			p := point{function, at}
			loaded = loaded || p.instruction().Callee == callee.ID
			if loaded && p.decoded().IsCall() {
				calls, loaded = append(calls, p), false
			}
		}
	}
	return calls
}
