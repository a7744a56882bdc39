package verifier

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// loaded is a program as it is judged under one of its loadings.
type loaded struct {
	*model.Loading
	*outcome
}

// loadings judges a program under each of them, and keeps the worst of every figure.
func (j *judge) loadings(functions functionIndex, program *model.Program, constants []model.Constant) *outcome {
	reached, all := model.Called(functions, program.ID), make([]loaded, len(program.Loadings))
	for n := range all {
		loading := &program.Loadings[n]
		copied := model.Object{Functions: asLoaded(reached, loading)}
		o := j.newBench(copied.Functions).program(program, alone(copied.FunctionsByID(), program), loading.Spared)
		for i := range o.violations {
			o.violations[i].loader = loading.Loader
		}
		all[n] = loaded{loading, o}
	}
	worst := worstLoaded(all)
	if !j.brief {
		qualify(worst, all, constants)
	}
	return worst
}

func worstLoaded(all []loaded) *outcome {
	outcomes := make([]*outcome, len(all))
	for i := range all {
		outcomes[i] = all[i].outcome
	}
	return worstOf(outcomes)
}

// asLoaded returns shallow copies of some functions, as a loading leaves them.
func asLoaded(reached []*model.Function, loading *model.Loading) []model.Function {
	frames := make(map[model.FunctionID]model.LoadedFrame, len(loading.Frames))
	for _, frame := range loading.Frames {
		frames[frame.Function] = frame
	}
	copied := make([]model.Function, len(reached))
	for i, function := range reached {
		f := &copied[i]
		*f = *function
		if frame, ok := frames[f.ID]; ok {
			lower(f, frame)
		}
		if len(loading.Unregistered) > 0 {
			f.Calls = slices.Clone(f.Calls)
			for n, call := range f.Calls {
				if call.Kind == model.CallAsync && slices.Contains(loading.Unregistered, call.Callee) {
					f.Calls[n].Kind = model.CallCallback
				}
			}
		}
	}
	return copied
}

// lower takes a loaded frame as a ceiling, since whoever asks what a change would bring may have cut the function.
func lower(f *model.Function, frame model.LoadedFrame) {
	if f.FullFrame != model.UnknownFrame {
		reframe(f, func(d dialect.Dialect, own model.Bytes) model.Bytes {
			return max(0, min(own, frame.FullFrame-frame.Narrowed.Of(d)))
		})
	}
	f.DeadTailCalls = frame.DeadTailCalls
	if frame.Bounded {
		f.Unknowns = nil
	}
}

// reframe changes what each dialect counts of a function's frame, and returns the least that any then does.
func reframe(f *model.Function, change func(dialect.Dialect, model.Bytes) model.Bytes) model.Bytes {
	var frames [dialect.Count]model.Bytes
	for d := range dialect.All.Each() {
		frames[d] = change(d, f.FullFrame.Bytes()-f.Narrowed.Of(d))
	}
	full, narrowed := model.Narrow(frames)
	f.FullFrame, f.Narrowed = model.FrameSize(full), narrowed
	return slices.Min(frames[:])
}
