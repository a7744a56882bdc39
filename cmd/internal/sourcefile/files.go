package sourcefile

import (
	"os"
	"path/filepath"
	"slices"
)

// RealPath returns an absolute path that is free of links.
func RealPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// pathFrom returns the way from a folder down to a path, with slashes, or "" if it is not below. Both are real paths.
func pathFrom(folder, path string) string {
	relative, err := filepath.Rel(folder, path)
	if err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}

// isBelow reports whether one of the folders holds a real path.
func isBelow(resolved string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		top, err := RealPath(folder)
		return folder != "" && err == nil && pathFrom(top, resolved) != ""
	})
}

// maxSize is several times that of a vmlinux.h.
const maxSize = 32 << 20

// read returns nil for a file that cannot be read. Callers can do without it.
func read(name string) []byte {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil
	}
	return text
}
