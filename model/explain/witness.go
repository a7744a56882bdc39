package explain

import (
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/internal/verifierlog"
	"github.com/bpfstack/bpfstack/model/place"
)

// logWitness knows only what the log quotes.
type logWitness struct{ *verifierlog.Refusal }

func (logWitness) variable(address verifierlog.Provenance, _ verifierlog.Step) Occupant {
	label := "the variable at "
	if address.Source == verifierlog.Reload {
		label = "the slot at "
	}
	return Occupant{
		Kind: model.KindUnknown, Label: label + place.Address(address.Offset),
		Extent: model.Extent{Offset: address.Offset},
	}
}

func (logWitness) given(verifierlog.Index, int) []Occupant { return nil }

// site takes the last line that is quoted up to the step, since the kernel quotes a line only where it changes.
func (w logWitness) site(step verifierlog.Step) Site {
	var site Site
	_, site.Assembly, _ = strings.Cut(w.At(step).Text, ") ")
	for ; step >= 0; step-- {
		if quoted := w.At(step); quoted.Source != "" {
			site.File, site.Line, site.Source = quoted.File, quoted.Line, quoted.Source
			break
		}
	}
	return site
}

func (w logWitness) siteOf(index verifierlog.Index) Site {
	return w.site(verifierlog.Step(slices.Index(w.Path, index)))
}

func (w logWitness) callee(index verifierlog.Index) string { return w.Instructions[index].Callee() }

// objectWitness is an image that has the log's instructions.
type objectWitness struct {
	*image
	path []verifierlog.Index
}

func (w objectWitness) variable(address verifierlog.Provenance, use verifierlog.Step) Occupant {
	owner, _ := w.locate(w.path[address.Step])
	// The variable is the one that is there when it is used, or when the call is made that leads to the use.
	for _, index := range w.path[address.Step : use+1] {
		if p, ok := w.locate(index); ok && p.function == owner.function {
			owner = p
		}
	}
	bytes := model.Extent{Offset: address.Offset, Size: 1}
	if address.Source == verifierlog.Reload {
		bytes.Size = model.Bytes(owner.decoded().Width())
	}
	found := place.Resolve(w.object, owner.function, bytes, owner.at)[0]
	if address.Source != verifierlog.Reload {
		found = found.Holder()
	}
	return occupantOf(owner.function, found)
}

func (w objectWitness) given(index verifierlog.Index, register int) []Occupant {
	p, ok := w.locate(index)
	if !ok {
		return nil
	}
	var given []Occupant
	for _, access := range p.instruction().Accesses {
		if register < 0 || access.Argument == 0 || access.Argument == register {
			found := place.Resolve(w.object, p.function, model.Extent{Offset: access.Anchor, Size: 1}, p.at)
			given = append(given, occupantOf(p.function, found[0].Holder()))
		}
	}
	return slices.Compact(given)
}

func (w objectWitness) site(step verifierlog.Step) Site { return w.siteOf(w.path[step]) }

func (w objectWitness) siteOf(index verifierlog.Index) Site {
	if p, ok := w.locate(index); ok {
		return p.site()
	}
	return Site{}
}

func (w objectWitness) callee(index verifierlog.Index) string {
	if p, ok := w.locate(index); ok && p.decoded().IsCall() {
		return p.instruction().Target
	}
	return ""
}
