package slots

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/debuginfo"
	"github.com/bpfstack/bpfstack/collect/internal/naming"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
)

// value is what a register holds, in the words of the source. The zero value is one that is not known.
type value struct {
	kind model.ValueKind
	text string
	// plus has been added to what text spells. It is spelled last, since a load or a type may yet give it a name.
	plus int64
	// inFrame says that the value is R10 and plus.
	inFrame bool
	// choice says that text has alternatives in it, and openEnded that it ends by saying that there are more.
	choice, openEnded bool
	typ               debuginfo.TypeID
	root              *debuginfo.Declaration
}

func (v value) isKnown() bool { return v.kind != "" }

// These limits keep a value short enough to read, and quick to find.
const (
	maxDepth   = 12
	maxOperand = 40
)

func (v value) isLong() bool {
	return len(v.text) > 2*maxOperand || len(v.text) > maxOperand && v.kind == model.ValueComputed
}

// lendsChoice reports whether [value.operand] has alternatives in it.
func (v value) lendsChoice() bool { return v.choice && !v.isLong() }

// operand spells the value for use within another.
func (v value) operand() string {
	switch {
	case !v.isKnown():
		return "?"
	case v.isLong() && v.kind == model.ValueComputed && v.root != nil:
		return "(…" + v.root.Name + "…)"
	case v.isLong():
		return "(…)"
	case strings.Contains(v.text, " ") || v.text[0] == '&':
		return "(" + v.text + ")"
	}
	return v.text
}

func spellNumber(n int64) string {
	if n > 0xfff || n < -0xfff {
		return "0x" + strconv.FormatUint(uint64(n), 16)
	}
	return strconv.FormatInt(n, 10)
}

func withOffset(text string, offset int64) string {
	switch {
	case offset > 0:
		return text + " + " + strconv.FormatInt(offset, 10)
	case offset < 0:
		return text + " - " + strconv.FormatInt(-offset, 10)
	}
	return text
}

// variableValue is size bytes from start within a variable, or with no size, all of it.
func (f *frame) variableValue(d *debuginfo.Declaration, start model.Offset, size model.Bytes) value {
	part := f.Debug.PartOf(d.TypeID, start, cmp.Or(size, model.RegisterSize))
	v := value{kind: model.ValueVariable, text: d.Name + part.Path, typ: part.Type, root: d}
	if part.Path != "" {
		v.kind = model.ValueMember
	}
	return v
}

// isForeign reports whether a variable is one of a library's inlined code, whose name means nothing to the user.
func (f *frame) isForeign(d *debuginfo.Declaration) bool {
	return d.Position.InLibrary() && !f.Debug.Position.InLibrary()
}

// calleeName is the name that people know a callee by.
func (f *frame) calleeName(at code.Index) string {
	symbol := f.Object.CalleeName(f.Function, at)
	return cmp.Or(naming.Readable(symbol), symbol)
}

// namedValue returns the variable that DWARF puts in a register. Of several it takes the outermost,
// unless a later one is the first to say what it points to.
func (f *frame) namedValue(register insn.Register, at code.Index) (first value) {
	const maxNames = 4
	f.traced += f.Debug.RegisterStays(register)
	if f.traced > maxTraced {
		return value{}
	}
	names := 0
	for d, piece := range f.Debug.InRegister(register, at) {
		if f.isForeign(d) {
			continue
		}
		v := f.variableValue(d, model.Offset(piece.Start), model.Bytes(piece.Size))
		pointee, isPointer := f.Debug.Pointee(v.typ)
		if pointee != 0 || names == 0 && !isPointer {
			return v
		}
		first = cmp.Or(first, v)
		names++
		if names == maxNames {
			break
		}
	}
	return first
}

func (f *frame) pieceValue(p *debuginfo.Piece) value {
	return f.variableValue(p.Declaration, model.Offset(p.Start), model.Bytes(p.Size))
}

// valueOf returns what a register holds when an instruction starts.
func (f *frame) valueOf(register insn.Register, at code.Index, depth int) value {
	if depth > maxDepth {
		return f.namedValue(register, at)
	}
	s := &originSearch{frame: f, named: true}
	s.fromRegister(holder{register, at}, value{})
	return s.value(at, depth)
}

// value spells the origins that were found. Of several it names the two that say most.
func (s *originSearch) value(at code.Index, depth int) value {
	const maxOrigins, maxShown = 6, 2
	if start, ok := s.counterStart(); ok {
		if first := s.settled(s.resultOf(start, depth+maxDepth/2), at); first.isKnown() {
			return value{
				kind: model.ValueComputed, text: "counter from " + first.text, root: first.root,
				choice: first.choice, openEnded: first.openEnded,
			}
		}
	}
	origins := s.found[:min(len(s.found), maxOrigins)]
	if len(origins) > 1 {
		// Each branch of the search is allowed less, which also ends it in a loop.
		depth += maxDepth / 2
	}
	var options []value
	more := s.partial || len(s.found) > maxOrigins
	for _, o := range origins {
		v := s.resultOf(o, depth+1)
		isSame := func(old value) bool { return old.text == v.text && old.plus == v.plus }
		if !v.isKnown() {
			more = true
		} else if !slices.ContainsFunc(options, isSame) {
			options = append(options, v)
		}
	}
	if len(options) == 0 {
		return value{}
	} else if len(options) == 1 && !more {
		return options[0]
	}
	for i := range options {
		options[i] = s.settled(options[i], at)
	}
	slices.SortStableFunc(options, func(a, b value) int { return cmp.Compare(a.rank(), b.rank()) })
	joined, shown := options[0], 1
	for ; shown < min(len(options), maxShown) && !joined.choice && !options[shown].choice &&
		len(joined.text)+len(options[shown].text) <= 2*maxOperand; shown++ {
		joined.text, joined.choice = joined.text+" or "+options[shown].text, true
	}
	if (more || shown < len(options)) && !joined.openEnded {
		joined.text, joined.choice, joined.openEnded = joined.text+" or …", true, true
	}
	return joined
}

// counterStart recognises a nameless value that starts as one thing, and to which a loop then adds a step.
// Compilers make these of a loop's index.
func (s *originSearch) counterStart() (valueOrigin, bool) {
	if len(s.found) != 2 || s.partial {
		return valueOrigin{}, false
	}
	for n, step := range s.found {
		if step.name.isKnown() || step.at == onEntry || step.register == insn.FramePointer {
			continue
		}
		if i := s.Function.Insn(step.at); i.Computes(insn.Add) && !i.UsesSrc() {
			isStep := func(o valueOrigin) bool { return o.holder == step.holder }
			if slices.ContainsFunc(s.originsOf(step.holder).found, isStep) {
				return s.found[1-n], true
			}
		}
	}
	return valueOrigin{}, false
}

// rank orders values by how much they tell a reader. A constant is most often what the other one starts out as.
func (v value) rank() int {
	return slices.Index([]model.ValueKind{
		model.ValueVariable, model.ValueMember, model.ValueAddress, model.ValueField, model.ValueResult,
		model.ValueArgument, model.ValueComputed, model.ValueConstant,
	}, v.kind)
}

// resultOf returns the name of an origin, or else what its instruction leaves in its register.
func (f *frame) resultOf(o valueOrigin, depth int) value {
	if o.name.isKnown() {
		return o.name
	}
	register, at := o.register, o.at
	if register == insn.FramePointer {
		return value{kind: model.ValueAddress, inFrame: true}
	}
	if at == onEntry {
		if register < insn.R1 || register > insn.R5 {
			return value{}
		}
		nameless := value{kind: model.ValueArgument, text: fmt.Sprint("arg", int(register))}
		return cmp.Or(f.namedValue(register, 0), nameless)
	}
	i := f.Function.Insn(at)
	if number, ok := f.numberLoadedBy(at); ok {
		return value{kind: model.ValueConstant, text: spellNumber(number)}
	}
	if v := f.laterName(register, at); v.isKnown() {
		return v
	}
	switch {
	case i.IsCall() && register == insn.R0:
		return f.returnedValue(at)
	case i.IsWide():
		return f.symbolValue(f.Function.ReferenceAt(at))
	case i.Kind() == insn.Load:
		return f.loadedValue(i, at, depth)
	case i.Kind() == insn.Arithmetic:
		return f.computedValue(i, at, depth)
	}
	return value{}
}

// laterName returns the variable that the result of an instruction becomes, at once or in a copy just after it.
func (f *frame) laterName(register insn.Register, at code.Index) value {
	const reach = 8
	v, holders := f.namedValue(register, at+1), insn.Registers(1)<<register
	for next := at + 1; next < min(at+reach, f.Function.Len()) && holders != 0 && !v.isKnown(); next++ {
		i := f.Function.Insn(next)
		passes := holders.Has(i.Src())
		holders &^= writtenBy(i)
		switch {
		case i.Kind() == insn.Jump, i.Kind() == insn.JumpRegister, i.Kind() == insn.Exit:
			return value{}
		case passes && isCopy(i):
			v, holders = f.namedValue(i.Dst(), next+1), holders|1<<i.Dst()
		case passes && storesRegister(i):
			if spill := f.spillAt(next); spill != nil && spill.piece != nil {
				v = f.pieceValue(spill.piece)
			}
		}
	}
	return v
}

// returnedValue names a call, with the map that it is given first, which tells most lookups apart.
func (f *frame) returnedValue(at code.Index) value {
	var argument string
	if s := f.originsOf(holder{insn.R1, at}); len(s.found) == 1 && !s.partial {
		if r := f.Function.ReferenceAt(s.found[0].at); r != nil && r.Kind == code.ToMap {
			argument = f.symbolValue(r).text
		}
	}
	callee := cmp.Or(f.calleeName(at), "(*?)")
	return value{kind: model.ValueResult, text: callee + "(" + argument + ")"}
}

// numberLoadedBy returns the constant that an instruction puts in its register.
func (f *frame) numberLoadedBy(at code.Index) (int64, bool) {
	switch i := f.Function.Insn(at); {
	case i.IsWide() && at+1 < f.Function.Len() && f.Function.ReferenceAt(at) == nil:
		return i.Wide(f.Function.Insn(at + 1)), true
	case !i.Computes(insn.Move) || i.UsesSrc():
		return 0, false
	case i.Bits() == 32:
		return int64(uint32(i.Immediate())), true
	default:
		return i.Immediate(), true
	}
}

func (f *frame) symbolValue(r *code.Reference) value {
	if r == nil {
		return value{}
	}
	name := cmp.Or(f.Object.NameOf(r), "<global>")
	switch r.Kind {
	case code.ToMap:
		name = f.Object.Maps[r.Target].Name
	case code.ToFunction:
		name = f.Object.Functions[r.Target].Name
	default:
	}
	return value{kind: model.ValueAddress, text: "&" + name}
}

func (f *frame) loadedValue(i insn.Instruction, at code.Index, depth int) value {
	if i.Src() == insn.StackArguments {
		number := int64(insn.R5) + i.Offset()/int64(model.RegisterSize)
		return value{kind: model.ValueArgument, text: fmt.Sprint("arg", number)}
	}
	base, width := f.valueOf(i.Src(), at, depth), model.Bytes(i.Width())
	offset := model.Offset(base.plus + i.Offset())
	loaded := value{kind: model.ValueField, root: base.root, choice: base.lendsChoice()}
	if base.inFrame {
		if t := f.namedAt(at, offset); t != nil {
			return f.variableValue(t.declaration, offset-t.wholeStart, width)
		}
		base.text = "r10"
	}
	if pointee, _ := f.Debug.Pointee(base.typ); pointee != 0 {
		part := f.Debug.PartOf(pointee, offset, width)
		switch {
		case part.Size == width && part.Rest == 0:
			loaded.text, loaded.typ = through(base, part.Path), part.Type
		case part.Path != "":
			loaded.text = cast(width, "&"+through(base, part.Path), part.Rest)
		case part.Size == width && offset%model.Offset(width) == 0:
			loaded.text, loaded.typ = fmt.Sprintf("%s[%d]", base.operand(), offset/model.Offset(width)), part.Type
		}
		if loaded.text != "" {
			return loaded
		}
	}
	if name, isAddress := strings.CutPrefix(base.text, "&"); isAddress && offset == 0 && !strings.Contains(name, " ") {
		loaded.text = name
		return loaded
	}
	loaded.text = cast(width, base.operand(), offset)
	return loaded
}

// cast spells a load that no type explains.
func cast(width model.Bytes, address string, offset model.Offset) string {
	if offset != 0 {
		address = "(" + withOffset(address, int64(offset)) + ")"
	}
	return fmt.Sprintf("*(u%d *)%s", 8*width, address)
}

// through spells a part of what a pointer points to.
func through(pointer value, path string) string {
	if member, ok := strings.CutPrefix(path, "."); ok {
		return pointer.operand() + "->" + member
	} else if path != "" {
		return "(*" + pointer.operand() + ")" + path
	}
	return "*" + pointer.operand()
}

// namedAt returns the variable that lies at an offset in the frame, as seen from an instruction.
func (f *frame) namedAt(at code.Index, offset model.Offset) *tenant {
	t := f.variableAt(at, span{offset, offset + 1})
	if t == nil {
		t = f.nearestVariable(at, offset)
	}
	if t == nil || t.declaration.Name == "" {
		return nil
	}
	return t
}

var operators = map[insn.Operation]string{
	insn.Add: "+", insn.Subtract: "-", insn.Multiply: "*", insn.Divide: "/", insn.Remainder: "%",
	insn.Or: "|", insn.And: "&", insn.Xor: "^",
	insn.ShiftLeft: "<<", insn.ShiftRight: ">>", insn.ShiftRightSigned: ">>",
}

func (f *frame) computedValue(i insn.Instruction, at code.Index, depth int) value {
	op := i.Operation()
	if f.endsWidening(at) {
		return f.valueOf(i.Dst(), at-1, depth)
	}
	if i.UsesSrc() {
		depth += maxDepth / 4
	}
	left := f.valueOf(i.Dst(), at, depth)
	if op == insn.Add && !i.UsesSrc() && left.isKnown() {
		left.plus += i.Immediate()
		return left
	}
	left = f.settled(left, at)
	result := value{kind: model.ValueComputed, root: left.root, choice: left.lendsChoice()}
	switch op {
	case insn.Negate:
		result.text = "-" + left.operand()
	case insn.Swap:
		result.text, result.choice = fmt.Sprintf("bswap%d(%s)", i.Immediate(), left.text), left.choice
	default:
		right := value{kind: model.ValueConstant, text: spellNumber(i.Immediate())}
		if i.UsesSrc() {
			right = f.settled(f.valueOf(i.Src(), at, depth), at)
		}
		result.text = left.operand() + " " + cmp.Or(operators[op], "?") + " " + right.operand()
		result.root, result.choice = cmp.Or(left.root, right.root), result.choice || right.lendsChoice()
		if right.isKnown() && right.kind != model.ValueConstant {
			return result
		}
	}
	if !left.isKnown() {
		return value{}
	}
	return result
}

// endsWidening reports whether an instruction is the second of the two shifts that make 64 bits of 32.
func (f *frame) endsWidening(at code.Index) bool {
	if at == 0 {
		return false
	}
	first, second := f.Function.Insn(at-1), f.Function.Insn(at)
	byHalf := func(i insn.Instruction) bool { return i.Bits() == 64 && !i.UsesSrc() && i.Immediate() == 32 }
	return byHalf(first) && byHalf(second) && first.Dst() == second.Dst() && first.Computes(insn.ShiftLeft) &&
		(second.Computes(insn.ShiftRight) || second.Computes(insn.ShiftRightSigned))
}

// settled spells what has been added to a value.
func (f *frame) settled(v value, at code.Index) value {
	const anySize = debuginfo.MaxOffset
	offset := model.Offset(v.plus)
	result := value{kind: model.ValueAddress, root: v.root, choice: v.lendsChoice()}
	pointee, isPointer := f.Debug.Pointee(v.typ)
	switch {
	case v.inFrame:
		result.text = withOffset("r10", v.plus)
		if t := f.namedAt(at, offset); t != nil {
			part := f.Debug.PartOf(t.declaration.TypeID, offset-t.wholeStart, anySize)
			result.text, result.root = withOffset("&"+t.declaration.Name+part.Path, int64(part.Rest)), t.declaration
		}
		return result
	case v.plus == 0:
		return v
	case !isPointer && v.kind != model.ValueAddress:
		result.kind = model.ValueComputed
	}
	result.text = withOffset(v.operand(), v.plus)
	if part := f.Debug.PartOf(pointee, offset, anySize); part.Path != "" {
		result.text = withOffset("&"+through(v, part.Path), int64(part.Rest))
	}
	return result
}
