// Getecharts puts the pinned ECharts runtime and its licence in the folder that it is given.
// It gets the package with npm, so the user's registry settings and cache apply, and runs none of it.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"github.com/bpfstack/bpfstack/templates"
)

// pin holds the hashes of a package and of the script in it.
type pin struct{ archive, script string }

var pinned = pin{
	archive: "sha512-mYKxLxhzy6zyTi/FaEbJMOZU1ULGEQHaeIeuMR5L+JnJTpz+YR03mnnpBhbR4+UYJAgiXgpyTVLffPAjOTLkZA==",
	script:  templates.EChartsIntegrity,
}

const scriptFile = "package/dist/echarts.min.js"

var licenseFiles = []string{"package/NOTICE", "package/LICENSE", "package/licenses/LICENSE-d3"}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: getecharts FOLDER")
		os.Exit(2)
	}
	archive, err := download()
	if err == nil {
		err = install(archive, pinned, os.Args[1])
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "getecharts: echarts@%s: %v\n", templates.EChartsVersion, err)
		os.Exit(1)
	}
}

func download() ([]byte, error) {
	folder, err := os.MkdirTemp("", "echarts")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)

	npm := exec.Command("npm", "pack", "--ignore-scripts", "--prefer-offline", "--loglevel=error",
		"--pack-destination", folder, "echarts@"+templates.EChartsVersion)
	npm.Stderr = os.Stderr
	if err := npm.Run(); err != nil {
		return nil, fmt.Errorf("npm pack: %w", err)
	}
	return os.ReadFile(filepath.Join(folder, "echarts-"+templates.EChartsVersion+".tgz"))
}

// install writes nothing unless both hashes match.
func install(archive []byte, want pin, folder string) error {
	if got := archiveHash(archive); got != want.archive {
		return fmt.Errorf("the package has hash %s, not the pinned %s", got, want.archive)
	}
	files, err := unpack(archive)
	if err != nil {
		return err
	}
	if got := scriptHash(files[scriptFile]); got != want.script {
		return fmt.Errorf("%s has hash %s, not the pinned %s", scriptFile, got, want.script)
	}
	var license []byte
	for _, name := range licenseFiles {
		if files[name] == nil {
			return fmt.Errorf("the package has no %s", name)
		}
		license = fmt.Appendf(license, "%s\n\n", bytes.TrimSpace(files[name]))
	}
	if err := os.WriteFile(filepath.Join(folder, path.Base(templates.EChartsLicense)), license, 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, path.Base(templates.EChartsScript)), files[scriptFile], 0o644)
}

func archiveHash(data []byte) string {
	sum := sha512.Sum512(data)
	return "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
}

func scriptHash(data []byte) string {
	sum := sha512.Sum384(data)
	return "sha384-" + base64.StdEncoding.EncodeToString(sum[:])
}

func unpack(archive []byte) (map[string][]byte, error) {
	plain, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for entries := tar.NewReader(plain); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		if files[header.Name], err = io.ReadAll(entries); err != nil {
			return nil, err
		}
	}
}
