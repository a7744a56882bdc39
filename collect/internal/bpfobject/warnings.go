package bpfobject

import (
	"github.com/bpfstack/bpfstack/collect/internal/debuginfo"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/wording"
)

var missingAtLevel = map[debuginfo.Level]model.WarningKind{
	debuginfo.Nothing: model.WarnNoDebugInfo, debuginfo.Stripped: model.WarnStripped,
	debuginfo.Split: model.WarnSplitDWARF, debuginfo.LinesOnly: model.WarnLinesOnly,
}

func (b *builder) warn(kind model.WarningKind, detail string, names ...string) {
	b.object.Warnings = append(b.object.Warnings, wording.Warning(kind, detail, names...))
}

// warnOfDebugInfo says what is missing from the slots, and how to get it.
func (d *describer) warnOfDebugInfo(damage error, descriptions []description) {
	var unnamed, unfollowed []string
	stale := map[*debugFile][]string{}
	for i, outcome := range descriptions {
		f := &d.object.Functions[i]
		if outcome.staleIn != nil {
			stale[outcome.staleIn] = append(stale[outcome.staleIn], f.Label())
		} else if !outcome.borrowed {
			unnamed = append(unnamed, f.Label())
		}
		if f.Peak == nil && f.Instructions > 0 {
			unfollowed = append(unfollowed, f.Label())
		}
	}
	for _, file := range d.debugFiles.files {
		if names := stale[file]; names != nil {
			d.warn(model.WarnStaleDebugFile, file.path, names...)
		}
	}
	switch {
	case damage != nil:
		d.warn(model.WarnDamagedDebugInfo, damage.Error())
	case d.source.Level == debuginfo.Variables || len(unnamed) == 0:
	case len(d.debugFiles.files) > 0:
		d.warn(model.WarnNoDebugFile, "", unnamed...)
	default:
		d.warn(missingAtLevel[d.source.Level], "")
	}
	if len(unfollowed) > 0 {
		d.warn(model.WarnNoLifetimes, "", unfollowed...)
	}
}
