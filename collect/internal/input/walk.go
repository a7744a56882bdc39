package input

import (
	"io/fs"
	"os"
	"path/filepath"
)

const stdinPath = "-"

// entry is a file to read, or the mark that follows the files of a folder.
type entry struct {
	path, relativePath string
	// folder is the given path below which the file was found, or empty if it was given itself.
	folder     string
	endsFolder bool
	err        error
}

func (e entry) namedAsObject() bool { return filepath.Ext(e.path) == ".o" }

// identity is the same for a file that is reached twice, as itself and through its folder.
func (e entry) identity() string {
	if e.path == stdinPath {
		return ""
	}
	return filepath.Clean(e.path)
}

func expand(paths []string) []entry {
	var entries []entry
	given := map[string]bool{}
	for _, path := range paths {
		if given[path] {
			continue // A pipe can be read only once.
		}
		given[path] = true
		if info, err := os.Stat(path); path != stdinPath && err == nil && info.IsDir() {
			entries = appendFolder(entries, path, "")
			entries = append(entries, entry{path: path, folder: path, endsFolder: true})
		} else {
			entries = append(entries, entry{path: path, relativePath: filepath.Base(path)})
		}
	}
	return entries
}

// appendFolder adds the regular files below folder/below, sorted by name. It follows links to
// files but not to folders, so it cannot loop.
func appendFolder(entries []entry, folder, below string) []entry {
	at := func(relative string) entry {
		path := filepath.Join(folder, relative)
		if path == stdinPath {
			path = "." + string(filepath.Separator) + path
		}
		return entry{path: path, relativePath: filepath.ToSlash(relative), folder: folder}
	}
	here := at(below)
	children, err := os.ReadDir(here.path)
	if err != nil {
		here.err = err
		return append(entries, here)
	}
	for _, child := range children {
		relative := filepath.Join(below, child.Name())
		e := at(relative)
		switch {
		case child.IsDir() && child.Name() != ".git":
			entries = appendFolder(entries, folder, relative)
		case child.Type().IsRegular():
			entries = append(entries, e)
		case child.Type()&fs.ModeSymlink != 0:
			// A broken link is kept, for opening it gives the cause.
			if target, err := os.Stat(e.path); err != nil || target.Mode().IsRegular() {
				entries = append(entries, e)
			}
		}
	}
	return entries
}
