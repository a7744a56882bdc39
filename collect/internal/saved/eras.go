package saved

import (
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// Before there were dialects, a report knew three eras. Their fields are still written, and are read only here.
var (
	older  = dialect.All &^ dialect.Since("6.12.100")
	newer  = dialect.Since("6.12.100") &^ latest
	latest = dialect.Since("6.16")
)

// fromEras says in dialects what an object says only in eras.
func fromEras(object *model.Object) {
	eachFrame(object, func(narrowed *model.Narrowings, bytes *model.Bytes) {
		if len(*narrowed) == 0 && *bytes > 0 {
			*narrowed = model.Narrowings{{Kernels: newer | latest, Bytes: *bytes}}
		}
	})
	eachFault(object, func(f *model.Fault) {
		if f.Refused|f.Unproved != 0 {
			return
		}
		unwritten := f.Rule == model.RuleUninitializedRead
		for era, certainty := range map[dialect.Set]model.Certainty{older: f.Older, newer: f.Newer, latest: f.Latest} {
			if certainty == model.Certain && !unwritten {
				f.Refused |= era
			} else if certainty != "" {
				f.Unproved |= era
			}
		}
		if unwritten {
			f.Doubt = model.DoubtLoader
		}
	})
}

// Summarize says in eras, by the worst dialect of each, what an object says in dialects.
func Summarize(object *model.Object) {
	eachFrame(object, func(narrowed *model.Narrowings, bytes *model.Bytes) {
		*bytes, _ = narrowed.Range(newer | latest)
	})
	eachFault(object, func(f *model.Fault) {
		in := func(era dialect.Set) model.Certainty {
			switch {
			case f.Refused&era != 0:
				return model.Certain
			case f.Unproved&era != 0:
				return model.Possible
			}
			return ""
		}
		f.Older, f.Newer, f.Latest = in(older&dialect.Since("6.1.170")), in(newer), in(latest)
	})
}

func eachFrame(object *model.Object, visit func(*model.Narrowings, *model.Bytes)) {
	for i := range object.Functions {
		visit(&object.Functions[i].Narrowed, &object.Functions[i].NarrowedBytes)
	}
	for i := range object.Programs {
		for _, loading := range object.Programs[i].Loadings {
			for n := range loading.Frames {
				visit(&loading.Frames[n].Narrowed, &loading.Frames[n].NarrowedBytes)
			}
		}
	}
}

func eachFault(object *model.Object, visit func(*model.Fault)) {
	for i := range object.Programs {
		for n := range object.Programs[i].Faults {
			visit(&object.Programs[i].Faults[n])
		}
	}
}
