package collect

import (
	"github.com/bpfstack/bpfstack/collect/internal/input"
	"github.com/bpfstack/bpfstack/model"
)

// Files returns the files that [Paths] would read, or fail to. It looks only at their first bytes.
func Files(paths []string) []string {
	found := input.Reader{Collect: func(file *input.File) (*model.Report, error) {
		if err := admit(file); err != nil {
			return nil, err
		}
		return &model.Report{Objects: []model.Object{{Path: file.Path}}}, nil
	}}.Read(paths)
	var files []string
	for i := range found.Objects {
		files = append(files, found.Objects[i].Path)
	}
	for _, failed := range found.Unreadable {
		files = append(files, failed.Path)
	}
	return files
}
