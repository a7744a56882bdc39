package driver

import (
	"fmt"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model"
)

// readBTF reads each kernel's types that an object may be relocated against, once.
func (d *Driver) readBTF() error {
	if d.types == nil {
		d.types = map[string]*collect.BTF{}
	}
	for _, target := range d.targets() {
		file := target.BTF
		if file.Text == "" || d.types[file.Text] != nil {
			continue
		}
		if err := d.reading([]string{file.Text}); err != nil {
			return err
		}
		types, err := collect.ReadBTF(file.Text)
		switch {
		case err != nil && file.Line > 0:
			return d.Project.At(file.Line, err)
		case err != nil:
			return fmt.Errorf("--btf: %w", err)
		}
		d.types[file.Text] = types
	}
	return nil
}

// btfOf returns the types for the object at a path, or nil.
func (d *Driver) btfOf(path string) *collect.BTF {
	return d.types[d.targetOf(&model.Object{Path: path}).BTF.Text]
}

// refuseOtherBTF returns an error if the report holds a saved one that was not relocated as is asked for.
func (d *Driver) refuseOtherBTF(report *model.Report) error {
	for i := range report.Objects {
		object := &report.Objects[i]
		if wanted := d.btfOf(object.Path); wanted != nil && len(object.Programs) > 0 && !wanted.Like(object.BTF) {
			return fmt.Errorf("a saved report cannot take another kernel's types: "+
				"%s was saved with %s, and not with %s; give the object itself", object.Path, object.BTF, wanted.BTF)
		}
	}
	return nil
}
