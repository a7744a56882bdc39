package slots

import (
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
)

var uses = [...]model.Use{
	flow.Read: model.UseRead, flow.Write: model.UseWrite, flow.MayWrite: model.UseMayWrite,
	flow.Update: model.UseUpdate, flow.Escape: model.UseEscape, flow.Address: model.UseAddress,
}

// fillTrace gives each instruction its accesses and its live bytes.
func (f *frame) fillTrace() {
	for at := range f.Trace {
		f.Trace[at].Live = f.liveBytes[at]
	}
	next := 0
	for i := range f.Flow.Accesses {
		a := &f.Flow.Accesses[i]
		access := model.Access{
			Use: uses[a.Use], Start: a.Start, End: a.End, Anchor: a.Anchor, Inexact: a.Open, Argument: int(a.Argument),
		}
		var users []*tenant
		if next < len(f.touches) && f.touches[next].Access == a {
			users, _ = f.usersOf(next)
			next++
		} else if isPeek(a) {
			continue
		} else if t := f.namedAt(a.At, a.Anchor); t != nil {
			users = []*tenant{t}
		} else {
			users = f.firstUsers(a.Anchor, next)
		}
		for _, t := range users {
			access.Occupants = append(access.Occupants, t.occupant)
		}
		f.Trace[a.At].Accesses = append(f.Trace[a.At].Accesses, access)
	}
}

// firstUsers returns those of the first of the touches from one on that goes through an address.
func (f *frame) firstUsers(address model.Offset, from int) []*tenant {
	for n := from; n < min(from+lookBack, len(f.touches)); n++ {
		if t := &f.touches[n]; !t.Direct && t.Anchor == address {
			users, _ := f.usersOf(n)
			return users
		}
	}
	return nil
}
