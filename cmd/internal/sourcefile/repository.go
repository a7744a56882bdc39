package sourcefile

import (
	"os"
	"path/filepath"
	"strings"
)

// Checkout returns the enclosing git checkout, or else the working folder.
func Checkout() string {
	start, err := RealPath(".")
	if err != nil {
		return "."
	}
	for folder := start; ; folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
		if folder == filepath.Dir(folder) {
			return start
		}
	}
}

// Repository knows source files by their paths from a root, as a CI service does.
type Repository struct {
	// root is absolute and free of links.
	root string
	// located holds each answer, since objects share folders and sources.
	// That saves a check with many findings a sixth of its time.
	located map[source]string
}

// source is a file as the objects in one folder name it.
type source struct{ folder, file string }

// NewRepository fails if the root does not exist.
func NewRepository(root string) (*Repository, error) {
	root, err := RealPath(root)
	return &Repository{root, map[source]string{}}, err
}

// Read returns the contents of a file by its path from the root, or nil if that leads anywhere else.
func (r *Repository) Read(file string) []byte {
	found := r.relative(filepath.Join(r.root, file))
	if found == "" || !filepath.IsLocal(file) {
		return nil
	}
	return read(filepath.Join(r.root, found))
}

// Locate returns the path from the root to a file that an object names, or "" if it is not found.
func (r *Repository) Locate(objectPath, file string) string {
	s := source{filepath.Dir(objectPath), file}
	if _, known := r.located[s]; !known {
		r.located[s] = r.search(s)
	}
	return r.located[s]
}

// search allows for an object that names its sources as the compiler saw them, which may have been from another
// folder or on another machine. So the path is tried whole, and then with fewer and fewer leading folders.
func (r *Repository) search(s source) string {
	if found := r.relative(s.file); found != "" && filepath.IsAbs(s.file) {
		return found
	}
	bases := r.basesFor(s.folder)
	for rest := strings.ReplaceAll(s.file, `\`, "/"); rest != ""; _, rest, _ = strings.Cut(rest, "/") {
		for _, base := range bases {
			if found := r.relative(filepath.Join(base, rest)); found != "" && r.mayBe(found, s.file) {
				return found
			}
		}
	}
	return ""
}

// mayBe keeps a file that is still where the object says, such as a system header, from passing for a namesake.
func (r *Repository) mayBe(found, named string) bool {
	original, originalErr := os.Stat(named)
	copied, copiedErr := os.Stat(filepath.Join(r.root, found))
	return !filepath.IsAbs(named) || originalErr != nil || copiedErr == nil && copied.Size() == original.Size()
}

// basesFor returns where to look for sources: beside an object, in the folders above it and in the working folder.
func (r *Repository) basesFor(objectFolder string) []string {
	var bases []string
	if folder, err := RealPath(objectFolder); err == nil {
		for ; folder != r.root && pathFrom(r.root, folder) != ""; folder = filepath.Dir(folder) {
			bases = append(bases, folder)
		}
	}
	working, _ := RealPath(".") // Without it, a path from there is tried as it is.
	return append(bases, working, r.root)
}

// relative returns the path from the root to a file that exists below it, and otherwise "".
func (r *Repository) relative(file string) string {
	resolved, err := RealPath(file)
	if info, statErr := os.Stat(resolved); err != nil || statErr != nil || info.IsDir() {
		return ""
	}
	return pathFrom(r.root, resolved)
}
