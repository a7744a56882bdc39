package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpfstack/bpfstack/templates"
)

const script = "var echarts = {}"

func pack(t *testing.T, licenses []string) []byte {
	t.Helper()
	files := fstest.MapFS{scriptFile: {Data: []byte(script)}}
	for _, name := range licenses {
		files[name] = &fstest.MapFile{Data: []byte("text of " + name)}
	}
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	packer := tar.NewWriter(zipper)
	if err := errors.Join(packer.AddFS(files), packer.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func TestInstallsScriptAndEveryLicense(t *testing.T) {
	archive, folder := pack(t, licenseFiles), t.TempDir()
	if err := install(archive, pin{archiveHash(archive), scriptHash([]byte(script))}, folder); err != nil {
		t.Fatal(err)
	}
	if got, _ := fs.ReadFile(os.DirFS(folder), path.Base(templates.EChartsScript)); string(got) != script {
		t.Errorf("script = %q", got)
	}
	license, _ := fs.ReadFile(os.DirFS(folder), path.Base(templates.EChartsLicense))
	for _, name := range licenseFiles {
		if !bytes.Contains(license, []byte("text of "+name)) {
			t.Errorf("the licence lacks %s", name)
		}
	}
}

func TestRefusesAnotherPackage(t *testing.T) {
	whole, unlicensed := pack(t, licenseFiles), pack(t, nil)
	for message, test := range map[string]struct {
		archive []byte
		pin     pin
	}{
		"the package has hash":    {whole, pinned},
		"echarts.min.js has hash": {whole, pin{archiveHash(whole), pinned.script}},
		"has no package/NOTICE":   {unlicensed, pin{archiveHash(unlicensed), scriptHash([]byte(script))}},
	} {
		folder := t.TempDir()
		if err := install(test.archive, test.pin, folder); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("error = %v, want %q", err, message)
		}
		if written, _ := os.ReadDir(folder); len(written) > 0 {
			t.Errorf("%s: wrote %v", message, written)
		}
	}
}
