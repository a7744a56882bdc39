package bpfobject

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/bpfstack/bpfstack/collect/internal/debuginfo"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/helper"
)

// addPurposes says of the temporaries of a function without DWARF what BTF and their calls do.
func (d *describer) addPurposes(f *model.Function, outcome *description) {
	for _, slot := range f.Slots {
		for i := range slot.Occupants {
			o := &slot.Occupants[i]
			if o.Kind != model.KindTemporary {
				continue
			}
			var known *debuginfo.Type
			o.Purpose, known = d.purposeOf(o)
			if known == nil {
				continue
			}
			o.Type, o.HoldsPointer, o.SizeBound = known.Name, known.HoldsPointer, ""
			if known.Layout != nil {
				o.Layout = outcome.layoutID(known.Layout)
			}
		}
	}
}

// purposeOf takes the first purpose that has a type, and a helper's word before a function's. Where calls take the
// bytes for different structs, they may be several objects, and get none.
func (d *describer) purposeOf(o *model.Occupant) (purpose model.Purpose, known *debuginfo.Type) {
	for _, feed := range slices.Concat(o.Feeds, o.Reaches) {
		other, itsType := d.purposeFor(o, feed)
		switch {
		case other.Role == "":
		case known != nil && itsType != nil && !haveOneLayout(known, itsType):
			return model.Purpose{}, nil
		case purpose.Role == "", itsType != nil && known == nil,
			itsType != nil && purpose.Role == model.PurposeArgument && other.Role != model.PurposeArgument:
			purpose, known = other, itsType
		}
	}
	return purpose, known
}

// haveOneLayout looks through typedefs.
func haveOneLayout(a, b *debuginfo.Type) bool {
	if a.Layout == nil || b.Layout == nil {
		return a.Layout == b.Layout
	}
	return slices.Equal(a.Layout.Members, b.Layout.Members)
}

// purposeFor goes by the size: an object of another size only holds what the call is given, or is a piece of it.
func (d *describer) purposeFor(o *model.Occupant, feed model.Feed) (model.Purpose, *debuginfo.Type) {
	buffer, _ := helper.ByName(feed.Callee).Buffer(helper.Argument(feed.Argument))
	definition, _ := d.types.Map(feed.Map)
	switch isRecord := buffer.Role == helper.RingRecord || buffer.Role == helper.PerfRecord; {
	case feed.Uncertain:
	case buffer.Size.OfKey && definition.KeySize == int64(o.Size):
		return model.Purpose{Role: model.PurposeKey, Of: feed.Map}, d.source.BTFType(definition.Key)
	case buffer.Size.OfValue && definition.ValueSize == int64(o.Size):
		return model.Purpose{Role: model.PurposeValue, Of: feed.Map}, d.source.BTFType(definition.Value)
	case isRecord && feed.Map != "" && o.SizeBound == "":
		return model.Purpose{Role: model.PurposeRecord, Of: feed.Map}, nil
	case feed.Map == "":
		name, target := d.types.StructParameter(feed.Callee, feed.Argument)
		if known := d.source.BTFType(target); known != nil && known.Size == o.Size {
			name = cmp.Or(name, strconv.Itoa(feed.Argument))
			return model.Purpose{Role: model.PurposeArgument, Of: feed.Callee, Parameter: name}, known
		}
	}
	return model.Purpose{}, nil
}
